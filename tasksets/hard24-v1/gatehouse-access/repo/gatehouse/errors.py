"""What gatehouse raises."""


class PolicyError(ValueError):
    """A policy, an edit or a request is malformed."""
