"""The plain-text invoice that goes to the customer."""

from .model import Invoice
from .money import format_cents
from .totals import totals


def render(invoice: Invoice) -> str:
    """The lines at full price, followed by the discount, the VAT and the total."""
    figures = totals(invoice)
    rows = [(f"{line.quantity} x {line.description}", line.amount) for line in invoice.lines]
    rows.append(("Subtotal", figures.subtotal))
    if figures.discount:
        rows.append(("Discount", -figures.discount))
    for band in figures.bands:
        rows.append((f"VAT {band.rate}% on {format_cents(band.base)}", band.vat))
    rows.append(("Total", figures.due))
    body = [f"{label:<36}{format_cents(cents):>12}" for label, cents in rows]
    return "\n".join([f"Invoice {invoice.number}", *body])
