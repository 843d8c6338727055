"""Figures for the accounts team."""

from collections import Counter
from collections.abc import Iterable

from .model import Invoice
from .money import percent
from .pricing import net_amounts


def revenue_by_sku(invoices: Iterable[Invoice]) -> dict[str, int]:
    """What each product earned, after discounts and before VAT."""
    revenue = Counter()
    for invoice in invoices:
        for line, net in zip(invoice.lines, net_amounts(invoice)):
            revenue[line.sku] += net
    return dict(revenue)


def refund_for(invoice: Invoice, index: int) -> int:
    """What the customer gets back, VAT included, for returning the line at `index`."""
    net = net_amounts(invoice)[index]
    return net + percent(net, invoice.lines[index].vat_rate)
