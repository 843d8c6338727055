from datetime import date, datetime, time, timedelta

import pytest

from roomcal import Calendar, Conflict, Rule, RuleError, day_sheet, free_slots

HOUR = timedelta(hours=1)


def booked(start, rule):
    cal = Calendar()
    cal.book("team", "oak", start, HOUR, rule)
    return cal


def days(cal, room=None):
    return [f"{m.start:%m-%d}" for m in cal.agenda(datetime(2025, 1, 1), datetime(2026, 1, 1), room)]


@pytest.mark.parametrize(
    "start, rule, expected",
    [
        (datetime(2025, 3, 3, 9), "FREQ=DAILY;INTERVAL=2;UNTIL=20250307", ["03-03", "03-05", "03-07"]),
        (datetime(2025, 3, 5, 9), "FREQ=WEEKLY;BYDAY=MO,WE;COUNT=3", ["03-05", "03-10", "03-12"]),
        (datetime(2025, 1, 31, 9), "FREQ=MONTHLY;COUNT=3", ["01-31", "03-31", "05-31"]),
        (datetime(2025, 1, 31, 9), "FREQ=MONTHLY;BYDAY=-1FR;COUNT=2", ["01-31", "02-28"]),
    ],
)
def test_expansion(start, rule, expected):
    assert days(booked(start, rule)) == expected


@pytest.mark.parametrize("text", ["COUNT=3", "FREQ=HOURLY", "FREQ=WEEKLY;BYDAY=2TU", "FREQ=DAILY;COUNT=0"])
def test_bad_rules(text):
    with pytest.raises(RuleError):
        Rule.parse(text)


def test_conflicts():
    cal = booked(datetime(2025, 3, 3, 9), "FREQ=WEEKLY")
    cal.book("after", "oak", datetime(2025, 6, 2, 10), HOUR)
    with pytest.raises(Conflict):
        cal.book("during", "oak", datetime(2025, 6, 9, 9, 30), HOUR)


def test_course_that_starts_midweek_keeps_its_last_lesson():
    cal = booked(datetime(2025, 3, 5, 9), "FREQ=WEEKLY;BYDAY=MO,WE,FR;COUNT=6")
    assert day_sheet(cal, "oak", date(2025, 3, 17)) == ["09:00-10:00 team"]
    assert day_sheet(cal, "oak", date(2025, 3, 19)) == []


def test_cancelled_meeting_frees_the_room():
    cal = booked(datetime(2025, 3, 3, 9), "FREQ=DAILY;COUNT=3")
    cal.cancel("team", date(2025, 3, 4))
    assert days(cal) == ["03-03", "03-05"]
    assert free_slots(cal, "oak", date(2025, 3, 4)) == [(time(8), time(18))]


def test_split():
    cal = booked(datetime(2025, 3, 3, 9), "FREQ=WEEKLY;COUNT=4")
    cal.split("team", date(2025, 3, 17), "team-b", room="elm")
    assert (days(cal, "oak"), days(cal, "elm")) == (["03-03", "03-10"], ["03-17", "03-24"])
