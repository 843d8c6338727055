import pytest

from invoicing import Invoice, Line, refund_for, render, revenue_by_sku, totals
from invoicing.pricing import net_amounts

POSTAGE = Line("POST", "Postage", 1, 1000, discountable=False)


def reported():
    lines = [
        Line("CONS", "Consulting, March", 8, 10000),
        Line("BOOK", "Handbook", 4, 2500, vat_rate=5),
        Line("CONS", "Consulting, April", 1, 10000),
    ]
    return Invoice("2041", lines, discount=10000)


def test_reported_invoice():
    assert totals(reported()).bands == [(5, 9000, 450), (20, 81000, 16200)]
    text = render(reported())
    assert text.split()[-1] == "1,066.50"
    assert "8 x Consulting, March" in text and "1 x Consulting, April" in text


def test_revenue_and_refunds_agree_with_the_invoice():
    assert revenue_by_sku([reported()]) == {"CONS": 81000, "BOOK": 9000}
    assert [refund_for(reported(), index) for index in range(3)] == [86400, 9450, 10800]


def test_identical_lines_share_the_odd_cents():
    invoice = Invoice("1", [Line("PEN", "Pen", 1, 1000) for _ in range(3)], 100)
    assert net_amounts(invoice) == [966, 967, 967]
    assert totals(invoice).bands == [(20, 2900, 580)]


def test_same_product_with_and_without_discount():
    lines = [Line("KEG", "Deposit", 1, 3000, discountable=False), Line("KEG", "Keg", 1, 9000), POSTAGE]
    assert net_amounts(Invoice("1", lines, 900)) == [3000, 8100, 1000]


def test_same_product_at_two_rates():
    lines = [Line("MEAL", "Eat in", 3, 1000), Line("MEAL", "Take away", 1, 1000, vat_rate=0)]
    assert totals(Invoice("1", lines, 400)).bands == [(0, 900, 0), (20, 2700, 540)]


@pytest.mark.parametrize("discount, net", [(0, 500), (1, 499), (500, 0)])
def test_discounts_in_range(discount, net):
    assert net_amounts(Invoice("1", [POSTAGE, Line("PEN", "Pen", 1, 500)], discount)) == [1000, net]


@pytest.mark.parametrize("discount", [-1, 501])
def test_discounts_out_of_range(discount):
    with pytest.raises(ValueError):
        net_amounts(Invoice("1", [POSTAGE, Line("PEN", "Pen", 1, 500)], discount))


def test_nothing_to_discount():
    assert totals(Invoice("1", [POSTAGE])).due == 1200
    assert totals(Invoice("1", [])).due == 0
