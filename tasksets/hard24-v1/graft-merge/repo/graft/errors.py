"""What graft raises."""


class PatchError(ValueError):
    """A patch is malformed, or does not fit the text."""
