"""Small text helpers."""

import re
import unicodedata


def slugify(title: str) -> str:
    """The slug of a title, as the README defines it."""
    text = unicodedata.normalize("NFKD", title).lower()
    text = re.sub("['’]", "", text)
    return re.sub(r"[\W_]+", "-", text).strip("-") or "untitled"


def unique(slug: str, taken: set[str]) -> str:
    """`slug`, or the first of `slug-2`, `slug-3`, ... that is not taken."""
    candidate, number = slug, 1
    while candidate in taken:
        number += 1
        candidate = f"{slug}-{number}"
    return candidate
