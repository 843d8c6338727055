from datetime import date

import pytest

from coachline import Planner, parse_feed

DAY = date(2026, 11, 2)
WINTER = [
    "Farley@08:50 Midway@09:25",
    "City@08:00 Midway@09:00-09:40 Lakeside@10:25 Northport@11:00",
    "City@08:15 Midway@09:15-09:17 Lakeside@10:00-10:45 Northport@11:20",
    "City@11:30 Midway@12:30 Lakeside@13:15 Northport@13:50",
]


@pytest.fixture(params=["as listed", "reversed"])
def make(request):
    def make(trips):
        lines = [f"trip t{number} X daily {calls}" for number, calls in enumerate(trips)]
        if request.param == "reversed":
            lines.reverse()
        head = ["service daily 1111111 2026-01-01 2026-12-31", "change Midway 10"]
        return Planner(parse_feed("\n".join(head + lines)))

    return make


def plan(planner, origin, destination, time):
    return [[leg.trip for leg in journey.legs] for journey in planner.plan(origin, destination, DAY, time)]


def board(planner, stop, time, limit=5):
    return [row[0] for row in planner.board(stop, DAY, time, limit)]


def test_connection_to_a_standing_coach(make):
    assert [str(journey) for journey in make(WINTER).plan("Farley", "Northport", DAY, "08:30")] == [
        "08:50 Farley -X-> Midway 09:25, 09:40 Midway -X-> Northport 11:00"
    ]


def test_later_coach_is_first_to_a_stop_on_the_way(make):
    planner = make(WINTER)
    assert plan(planner, "City", "Lakeside", "07:00") == [["t2"]]
    assert plan(planner, "Midway", "Lakeside", "09:00") == [["t2"]]


def test_first_coach_out_is_not_the_first_to_arrive(make):
    assert plan(make(WINTER), "Midway", "Northport", "09:00") == [["t1"]]


def test_board(make):
    planner = make(WINTER)
    assert board(planner, "Midway", "09:00") == ["09:17", "09:40", "12:30"]
    assert board(planner, "Midway", "09:00", limit=1) == ["09:17"]
    assert board(planner, "Midway", "09:18") == ["09:40", "12:30"]
    assert board(planner, "Midway", "09:40") == ["09:40", "12:30"]
    assert board(planner, "Lakeside", "10:00") == ["10:25", "10:45", "13:15"]


def test_order_differs_only_on_arrival(make):
    planner = make([
        "City@08:00 Midway@09:20-09:22 Northport@10:30",
        "City@08:10 Midway@09:05-09:35 Northport@10:45",
        "Midway@09:15 Farley@09:50",
    ])
    assert plan(planner, "City", "Midway", "07:00") == [["t1"]]
    assert plan(planner, "City", "Farley", "07:00") == [["t1", "t2"]]


def test_order_differs_only_on_departure(make):
    planner = make([
        "City@08:00 Midway@09:00-09:40 Northport@10:30",
        "City@08:15 Midway@09:15-09:17 Northport@10:45",
    ])
    assert plan(planner, "Midway", "Northport", "09:30") == [["t0"]]
    assert board(planner, "Midway", "09:00") == ["09:17", "09:40"]


def test_order_differs_only_at_the_last_stop(make):
    planner = make([
        "City@07:00 Midway@07:30 Northport@08:00",
        "City@08:00 Midway@09:00 Northport@11:00",
        "City@08:15 Midway@09:15 Northport@10:15",
    ])
    assert plan(planner, "City", "Northport", "07:30") == [["t2"]]


def test_coaches_that_leave_together(make):
    planner = make([
        "City@08:00 Midway@09:10-09:12 Northport@10:30",
        "City@08:00 Midway@09:00-09:30 Northport@10:30",
    ])
    assert plan(planner, "City", "Midway", "08:00") == [["t1"]]


def test_three_coaches_change_places(make):
    planner = make([
        "City@08:00 Midway@09:00-09:50 Northport@11:00",
        "City@08:10 Midway@09:10-09:40 Northport@11:10",
        "City@08:20 Midway@09:20-09:30 Northport@11:20",
        "City@12:00 Midway@13:00 Northport@15:00",
    ])
    assert board(planner, "Midway", "09:00") == ["09:30", "09:40", "09:50", "13:00"]
    assert plan(planner, "Midway", "Northport", "09:45") == [["t0"]]


def test_changing_to_the_coach_that_goes_past(make):
    planner = make([
        "City@08:00 Midway@09:00-09:40 Lakeside@10:25 Northport@11:00",
        "City@07:50 Midway@09:15 Lakeside@10:00 Northport@10:50",
    ])
    assert plan(planner, "City", "Lakeside", "07:55") == [["t0"], ["t0", "t1"]]


def test_last_nights_coach_is_passed(make):
    planner = make([
        "City@23:50 Midway@24:50-25:40 Northport@27:00",
        "City@00:10 Midway@01:10 Northport@03:10",
    ])
    assert plan(planner, "Midway", "Northport", "01:20") == [["t0"]]
    assert board(planner, "Midway", "01:00", limit=2) == ["01:10", "01:40"]
