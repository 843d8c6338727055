"""The plugins that every site has."""

import html
import re

from .plugin import Plugin
from .registry import Registry


def escape(text: str) -> str:
    """Neutralise any markup that the commenter typed."""
    return html.escape(text, quote=False)


def autolink(text: str) -> str:
    """Make web addresses clickable, leaving out the punctuation that ends a sentence."""
    return re.sub(r"""https?://[^\s<>"']*[\w/]""", r'<a href="\g<0>">\g<0></a>', text)


def emphasis(text: str) -> str:
    """Set `*starred words*` in italics."""
    return re.sub(r"\*([^*\n]+)\*", r"<em>\1</em>", text)


def paragraphs(text: str) -> str:
    """Start a new paragraph at each blank line."""
    return "\n".join(f"<p>{block}</p>" for block in re.split(r"\n\s*\n", text) if block)


def default_registry() -> Registry:
    """A fresh registry that holds the built-in plugins."""
    return Registry(
        [
            Plugin("trim", str.strip, priority=10),
            Plugin("escape", escape, before=("autolink", "emphasis")),
            Plugin("autolink", autolink),
            Plugin("emphasis", emphasis),
            Plugin("paragraphs", paragraphs, priority=90, requires=("escape",)),
        ]
    )
