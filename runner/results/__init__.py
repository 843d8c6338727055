"""What a run folder says. Nothing here calls a model or changes a record."""
