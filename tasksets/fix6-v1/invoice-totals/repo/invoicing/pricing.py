"""What each line comes to once the order discount is taken off."""

from .model import Invoice
from .money import allocate


def net_amounts(invoice: Invoice) -> list[int]:
    """The amount of each line less its share of the discount, in line order.

    Raises ValueError if the discount is negative or more than the discountable lines come to.
    """
    eligible = [line for line in invoice.lines if line.discountable]
    weights = [line.amount for line in eligible]
    if not 0 <= invoice.discount <= sum(weights):
        raise ValueError(f"invoice {invoice.number}: discount out of range")
    shares = {line.sku: share for line, share in zip(eligible, allocate(invoice.discount, weights))}
    return [line.amount - shares.get(line.sku, 0) for line in invoice.lines]
