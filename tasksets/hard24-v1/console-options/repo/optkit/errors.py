"""Errors that are shown to whoever typed the line."""


class UsageError(Exception):
    """The line cannot be carried out. The console prints the message and carries on."""
