"""What an invoice is made of. Amounts are in cents, before VAT."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    """Some units of one product. `vat_rate` is a whole percentage."""

    sku: str
    description: str
    quantity: int
    unit_price: int
    vat_rate: int = 20
    discountable: bool = True

    @property
    def amount(self) -> int:
        return self.quantity * self.unit_price


@dataclass(frozen=True)
class Invoice:
    """The lines of an order, and a discount on the order as a whole."""

    number: str
    lines: list[Line]
    discount: int = 0
