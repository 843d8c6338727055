"""Price, print and book sales invoices."""

from .model import Invoice, Line
from .printing import render
from .reports import refund_for, revenue_by_sku
from .totals import totals

__all__ = ["Invoice", "Line", "refund_for", "render", "revenue_by_sku", "totals"]
