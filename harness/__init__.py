"""One attempt at one task. Nothing in this package sees a hidden test or a fix."""
