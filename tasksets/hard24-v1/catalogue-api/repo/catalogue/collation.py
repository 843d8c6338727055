"""Alphabetical order as shoppers expect it."""

import unicodedata

_ARTICLE = "the "


def fold(name):
    """The form in which names are compared: no case, no accents, no leading article."""
    decomposed = unicodedata.normalize("NFKD", name)
    letters = "".join(char for char in decomposed if not unicodedata.combining(char))
    return " ".join(letters.casefold().split()).removeprefix(_ARTICLE)
