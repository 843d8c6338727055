"""Find out where a `[[link]]` leads."""

import re

from .pages import Page
from .text import slugify

LINK = re.compile(r"\[\[([^\]|]+)(?:\|([^\]]+))?\]\]")

# Titles may have accents, but file names do not.
_PLAIN = str.maketrans("éèêàçÉÈÊÀÇ", "eeeacEEEAC")


def resolve(target: str, current: Page, pages: dict[str, Page]) -> str | None:
    """The address of a link's target, or None if there is no such page or section."""
    title, _, section = target.partition("#")
    page = pages.get(slugify(title.translate(_PLAIN))) if title else current
    if page is None:
        return None
    if not section:
        return f"/{page.slug}"
    anchor = slugify(section)
    if any(heading.id == anchor for heading in page.headings):
        return f"/{page.slug}#{anchor}"
    return None
