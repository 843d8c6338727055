from datetime import date

import pytest

from coachline import FeedError, Planner, parse_feed

MONDAY, SATURDAY = date(2026, 11, 2), date(2026, 11, 7)
FEED = """
service weekdays 1111100 2026-01-01 2026-12-31
except weekdays 2026-12-25
change Midway 10
trip slow X weekdays City@08:00 Midway@09:00 Northport@11:00
trip fast X weekdays City@08:20 Midway@09:05 Northport@10:15
trip night N weekdays City@23:30 Midway@24:30 Northport@26:00
trip l1 L weekdays Midway@09:09 Lakeside@09:40
trip l2 L weekdays Midway@09:10 Lakeside@09:50
trip direct D weekdays City@08:05 Lakeside@10:30
"""


def trips(origin, destination, day, time):
    journeys = Planner(parse_feed(FEED)).plan(origin, destination, day, time)
    return [[leg.trip for leg in journey.legs] for journey in journeys]


def test_express_passes_the_stopping_coach():
    assert trips("City", "Northport", MONDAY, "07:00") == [["fast"]]


def test_change_time_and_number_of_legs():
    assert trips("City", "Lakeside", MONDAY, "08:00") == [["direct"], ["slow", "l2"]]


def test_last_nights_coach():
    assert trips("Midway", "Northport", SATURDAY, "00:10") == [["night"]]


def test_holiday():
    assert trips("City", "Northport", date(2026, 12, 25), "07:00") == []


def test_board():
    assert Planner(parse_feed(FEED)).board("Midway", MONDAY, "09:05", limit=2) == [
        ("09:05", "X", "Northport"),
        ("09:09", "L", "Lakeside"),
    ]


def test_times_must_not_go_backwards():
    with pytest.raises(FeedError):
        parse_feed(FEED + "trip bad X weekdays City@09:00 Midway@08:00")
