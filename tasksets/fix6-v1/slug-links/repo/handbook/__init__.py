"""Render a folder of linked text pages."""

from .site import Site
from .text import slugify

__all__ = ["Site", "slugify"]
