"""The product catalogue and its listing endpoint."""

from .api import Api, Response
from .products import Catalogue, Product

__all__ = ["Api", "Catalogue", "Product", "Response"]
