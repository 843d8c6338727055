from datetime import date

import pytest

from depot import Warehouse, recall, stock_sheet

EARLY, LATE, DUE = date(2025, 3, 1), date(2025, 3, 9), date(2025, 4, 1)
SOON, LATER = date(2025, 12, 31), date(2026, 6, 30)

# (lot, bin, received, expires) twice. The second is first in rotation, but is allocated last.
PAIRS = {
    "expiry": (("A", "01-1", EARLY, LATER), ("B", "02-1", LATE, SOON)),
    "no expiry": (("A", "01-1", EARLY, None), ("B", "02-1", LATE, LATER)),
    "received": (("A", "01-1", LATE, SOON), ("B", "02-1", EARLY, SOON)),
    "lot code": (("B", "01-1", EARLY, None), ("A", "02-1", EARLY, None)),
    "bin": (("A", "02-1", EARLY, SOON), ("A", "01-1", EARLY, SOON)),
}


@pytest.fixture(params=[*PAIRS, "extended", "shortened"])
def case(request):
    """An order that holds ten each of two slots; then (bin, lot) of the first and the last in rotation."""
    wh = Warehouse()
    wh.order("SO-1", "clinic", {"gauze": 20}, DUE)
    retested = (("A", "01-1", EARLY, SOON), ("B", "02-1", LATE, LATER))
    last, first = PAIRS.get(request.param, retested)
    for lot, bin, received, expires in (last, first):
        wh.receive("gauze", lot, bin, 10, received, expires)
    if request.param == "extended":
        wh.retest("A", date(2027, 1, 31))
    if request.param == "shortened":
        wh.retest("B", date(2025, 9, 30))
    return wh, (first[1], first[0]), (last[1], last[0])


def test_recall_finds_the_clinic():
    wh = Warehouse()
    wh.receive("gauze", "A", "01-1", 30, EARLY, LATER)
    wh.order("SO-1", "clinic", {"gauze": 50}, DUE)
    wh.receive("gauze", "B", "02-1", 20, LATE, SOON)
    wh.ship("SO-1", {"gauze": 20})
    assert (recall(wh, "A"), recall(wh, "B")) == ({}, {"clinic": 20})


def test_paper_follows_the_policy(case):
    wh, first, last = case
    before = stock_sheet(wh)
    rows = [(p.bin, p.lot, p.quantity) for p in wh.pick_list("SO-1", {"gauze": 13})]
    assert rows == sorted([(*first, 10), (*last, 3)])
    assert stock_sheet(wh) == before


def test_books_follow_the_policy(case):
    wh, first, last = case
    wh.ship("SO-1", {"gauze": 4})
    assert stock_sheet(wh) == sorted([(*first, 6, 6), (*last, 10, 10)])
    wh.ship("SO-1", {"gauze": 9})
    assert stock_sheet(wh) == [(*last, 7, 7)]


def test_reduction_gives_back_the_last_in_rotation(case):
    wh, first, last = case
    wh.reduce("SO-1", "gauze", 7)
    assert stock_sheet(wh) == sorted([(*first, 10, 7), (*last, 10, 0)])


def test_stock_freed_by_another_order():
    wh = Warehouse()
    wh.receive("gauze", "OLD", "02-1", 10, EARLY, SOON)
    wh.receive("gauze", "NEW", "01-1", 10, LATE, SOON)
    wh.order("SO-1", "vet", {"gauze": 10}, DUE)
    wh.order("SO-2", "clinic", {"gauze": 16}, DUE)
    wh.reduce("SO-1", "gauze", 0)
    assert stock_sheet(wh) == [("01-1", "NEW", 10, 10), ("02-1", "OLD", 10, 6)]
    assert [(p.lot, p.quantity) for p in wh.pick_list("SO-2", {"gauze": 8})] == [("NEW", 2), ("OLD", 6)]
    wh.ship("SO-2", {"gauze": 8})
    assert (recall(wh, "OLD"), recall(wh, "NEW")) == ({"clinic": 6}, {"clinic": 2})


def test_held_stock_is_not_swapped():
    wh = Warehouse()
    wh.receive("gauze", "A", "01-1", 10, EARLY, LATER)
    wh.order("SO-1", "clinic", {"gauze": 10}, DUE)
    wh.receive("gauze", "B", "02-1", 10, LATE, SOON)
    wh.ship("SO-1", {"gauze": 4})
    assert stock_sheet(wh) == [("01-1", "A", 6, 6), ("02-1", "B", 10, 0)]


def test_whole_order_with_several_products():
    wh = Warehouse()
    wh.order("SO-1", "clinic", {"gauze": 5, "tape": 3, "gloves": 2}, DUE)
    wh.receive("gauze", "G", "09-1", 5, EARLY, SOON)
    wh.receive("tape", "T", "01-1", 8, EARLY)
    assert [tuple(p) for p in wh.pick_list("SO-1")] == [("01-1", "tape", "T", 3), ("09-1", "gauze", "G", 5)]
    wh.ship("SO-1")
    assert (stock_sheet(wh), wh.backorder("SO-1", "gloves")) == ([("01-1", "T", 5, 0)], 2)
