"""Turn pages into HTML."""

from html import escape

from .links import LINK, resolve
from .pages import Heading, Page


def render_page(page: Page, pages: dict[str, Page]) -> str:
    """One line of HTML for each block."""
    lines = []
    for block in page.blocks:
        if isinstance(block, Heading):
            lines.append(f'<h{block.level} id="{block.id}">{escape(block.text)}</h{block.level}>')
        else:
            lines.append(f"<p>{_inline(block, page, pages)}</p>")
    return "\n".join(lines)


def _inline(text: str, page: Page, pages: dict[str, Page]) -> str:
    parts, position = [], 0
    for match in LINK.finditer(text):
        parts.append(escape(text[position : match.start()]))
        address, label = resolve(match[1], page, pages), escape(match[2] or match[1])
        parts.append(f'<a href="{address}">{label}</a>' if address else f'<span class="broken">{label}</span>')
        position = match.end()
    return "".join(parts) + escape(text[position:])
