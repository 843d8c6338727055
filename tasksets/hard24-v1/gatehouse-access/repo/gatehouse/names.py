"""The forms of subjects, scopes and permissions."""

import re

from .errors import PolicyError

USER, GROUP = "user:", "group:"
_SUBJECT = re.compile(r"(user|group):[\w.@-]+")
_PATTERN = re.compile(r"(\w+\.)*(\w+|\*)")


def subject(text):
    """Check the name of a user or a group, such as `group:staff`."""
    if not _SUBJECT.fullmatch(text):
        raise PolicyError(f"not a user or a group: {text}")
    return text


def scope(text):
    """The segments of a scope. The root, `/`, has none."""
    segments = tuple(filter(None, text.split("/")))
    if not text.startswith("/") or {".", ".."} & set(segments):
        raise PolicyError(f"not a scope: {text}")
    return segments


def enclosing(segments):
    """A scope and all that contain it, the narrowest first."""
    return [segments[:length] for length in range(len(segments), -1, -1)]


def pattern(text):
    """Check a permission, which may end in a wildcard."""
    if not _PATTERN.fullmatch(text):
        raise PolicyError(f"not a permission: {text}")
    return text


def covers(pattern, permission):
    if pattern.endswith("*"):
        return permission.startswith(pattern[:-1])
    return pattern == permission
