"""Split a page's source into headings and paragraphs."""

import re
from dataclasses import dataclass

from .text import slugify, unique


@dataclass(frozen=True)
class Heading:
    level: int
    text: str
    id: str


@dataclass(frozen=True)
class Page:
    slug: str
    blocks: list[Heading | str]

    @property
    def headings(self) -> list[Heading]:
        return [block for block in self.blocks if isinstance(block, Heading)]

    @property
    def paragraphs(self) -> list[str]:
        return [block for block in self.blocks if isinstance(block, str)]


def parse_page(slug: str, source: str) -> Page:
    """Blocks are separated by blank lines. One that is a single `#` line is a heading."""
    blocks: list[Heading | str] = []
    ids: set[str] = set()
    for block in re.split(r"\n\s*\n", source.strip()):
        if match := re.fullmatch(r"(#{1,6}) +(.+)", block):
            heading = Heading(len(match[1]), match[2], unique(slugify(match[2]), ids))
            ids.add(heading.id)
            blocks.append(heading)
        elif block:
            blocks.append(" ".join(block.split()))
    return Page(slug, blocks)
