"""Errors of the shard map."""


class MapError(Exception):
    """A map, or a change to one, is not valid."""
