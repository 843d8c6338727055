"""The figures at the foot of an invoice."""

from typing import NamedTuple

from .model import Invoice
from .tax import Band, vat_bands


class Totals(NamedTuple):
    subtotal: int
    discount: int
    bands: list[Band]
    due: int


def totals(invoice: Invoice) -> Totals:
    """Add an invoice up. `due` is what the customer pays."""
    subtotal = sum(line.amount for line in invoice.lines)
    bands = vat_bands(invoice)
    due = subtotal - invoice.discount + sum(band.vat for band in bands)
    return Totals(subtotal, invoice.discount, bands, due)
