from datetime import date

import pytest

from depot import Warehouse, expiring, recall, stock_sheet

MARCH, DUE = date(2025, 3, 1), date(2025, 4, 1)


@pytest.fixture
def wh():
    wh = Warehouse()
    wh.receive("gauze", "LONG", "01-1", 30, MARCH, date(2026, 6, 30))
    wh.receive("gauze", "SHORT", "02-1", 10, MARCH, date(2025, 6, 30))
    return wh


def test_earliest_expiry_is_held_first(wh):
    wh.order("SO-1", "clinic", {"gauze": 15}, DUE)
    assert stock_sheet(wh) == [("01-1", "LONG", 30, 5), ("02-1", "SHORT", 10, 10)]


def test_shelf_life(wh):
    wh.order("SO-1", "clinic", {"gauze": 35}, DUE, shelf_days=180)
    assert wh.backorder("SO-1", "gauze") == 5
    assert expiring(wh, date(2025, 12, 1)) == {"SHORT": 10}


def test_backorders_by_due_date(wh):
    wh.order("SO-1", "clinic", {"gauze": 45}, date(2025, 5, 1))
    wh.order("SO-2", "vet", {"gauze": 5}, DUE)
    wh.receive("gauze", "NEW", "03-1", 6, MARCH)
    assert (wh.backorder("SO-1", "gauze"), wh.backorder("SO-2", "gauze")) == (4, 0)


def test_part_shipment_and_recall(wh):
    wh.order("SO-1", "clinic", {"gauze": 25}, DUE)
    wh.ship("SO-1", {"gauze": 12})
    assert (recall(wh, "SHORT"), recall(wh, "LONG")) == ({"clinic": 10}, {"clinic": 2})
    with pytest.raises(ValueError):
        wh.ship("SO-1", {"gauze": 14})


def test_pick_list_has_short_dated_stock_first(wh):
    wh.order("SO-1", "clinic", {"gauze": 45}, DUE)
    wh.receive("gauze", "SHORTER", "03-1", 5, MARCH, date(2025, 5, 1))
    assert wh.pick_list("SO-1", {"gauze": 7}) == [("02-1", "gauze", "SHORT", 2), ("03-1", "gauze", "SHORTER", 5)]


def test_reduce(wh):
    wh.order("SO-1", "clinic", {"gauze": 45}, DUE)
    wh.reduce("SO-1", "gauze", 12)
    assert stock_sheet(wh) == [("01-1", "LONG", 30, 2), ("02-1", "SHORT", 10, 10)]
