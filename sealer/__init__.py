"""Everything that touches hidden tests or fixes."""
