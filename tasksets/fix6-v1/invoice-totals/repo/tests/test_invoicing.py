import pytest

from invoicing import Invoice, Line, refund_for, render, revenue_by_sku, totals
from invoicing.money import allocate

DESK = Line("DESK", "Desk", 1, 30000)
BOOK = Line("BOOK", "Handbook", 4, 2500, vat_rate=5)


def test_allocate_keeps_every_cent():
    assert allocate(100, [1, 1, 1]) == [34, 33, 33]


def test_without_a_discount():
    assert totals(Invoice("1", [DESK, BOOK])).due == 46500


def test_discount_lowers_the_vat_of_both_rates():
    assert totals(Invoice("1", [DESK, BOOK], 4000)).bands == [(5, 9000, 450), (20, 27000, 5400)]


def test_postage_is_not_discounted():
    postage = Line("POST", "Postage", 1, 1000, discountable=False)
    assert revenue_by_sku([Invoice("1", [DESK, postage], 3000)]) == {"DESK": 27000, "POST": 1000}


def test_refund_is_what_was_paid():
    assert refund_for(Invoice("1", [DESK, BOOK], 4000), 1) == 9450


def test_discount_larger_than_the_order():
    with pytest.raises(ValueError):
        totals(Invoice("1", [BOOK], 20000))


def test_render_ends_with_the_total():
    assert render(Invoice("1", [DESK])).split()[-2:] == ["Total", "360.00"]
