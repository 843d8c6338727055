"""The handbook as a whole."""

from .links import LINK, resolve
from .markup import render_page
from .pages import parse_page
from .text import slugify


class Site:
    """`files` maps file names to their text. Only `.md` files are pages."""

    def __init__(self, files: dict[str, str]):
        sources = {name.removesuffix(".md"): text for name, text in files.items() if name.endswith(".md")}
        self._pages = {slug: parse_page(slug, text) for slug, text in sources.items()}

    def create(self, title: str) -> str:
        """Start a page, and return the name of the file to save it in."""
        slug = slugify(title)
        if slug in self._pages:
            raise FileExistsError(f"{slug}.md")
        self._pages[slug] = parse_page(slug, f"# {title}")
        return f"{slug}.md"

    def render(self, slug: str) -> str:
        """The HTML of one page."""
        return render_page(self._pages[slug], self._pages)

    def contents(self, slug: str) -> list[tuple[str, str]]:
        """The text and address of each heading below the top level, for the sidebar."""
        return [(h.text, f"/{slug}#{h.id}") for h in self._pages[slug].headings if h.level > 1]

    def broken_links(self) -> list[tuple[str, str]]:
        """The page and target of each link that leads nowhere, by page."""
        return [
            (slug, match[1])
            for slug, page in sorted(self._pages.items())
            for paragraph in page.paragraphs
            for match in LINK.finditer(paragraph)
            if resolve(match[1], page, self._pages) is None
        ]
