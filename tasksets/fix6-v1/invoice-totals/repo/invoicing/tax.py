"""VAT, grouped by rate as the return requires."""

from collections import Counter
from typing import NamedTuple

from .model import Invoice
from .money import percent
from .pricing import net_amounts


class Band(NamedTuple):
    rate: int
    base: int
    vat: int


def vat_bands(invoice: Invoice) -> list[Band]:
    """One band for each rate on the invoice, lowest rate first."""
    bases = Counter()
    for line, net in zip(invoice.lines, net_amounts(invoice)):
        bases[line.vat_rate] += net
    return [Band(rate, base, percent(base, rate)) for rate, base in sorted(bases.items())]
