"""From names and keys to slots."""

import hashlib
import re

SLOTS = 16384
POINTS_PER_WEIGHT = 32

_TAG = re.compile(r"\{([^{}]+)\}")


def slot(text):
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4], "big") % SLOTS


def key_slot(key):
    """The slot of a key. Keys with the same `{tag}` share one, and so always share a node."""
    tag = _TAG.search(key)
    return slot(tag.group(1) if tag else key)


def claims(name, weight):
    """The slots that a node claims."""
    return [slot(f"{name}#{number}") for number in range(weight * POINTS_PER_WEIGHT)]
