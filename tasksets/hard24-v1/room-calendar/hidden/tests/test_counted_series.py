from datetime import date, datetime, time, timedelta

import pytest

from roomcal import Calendar, Conflict, day_sheet, free_slots

HOUR = timedelta(hours=1)

# Start, rule, the meetings, and the date that would come next.
CASES = [
    ("2025-01-31", "FREQ=MONTHLY;COUNT=6", "2025-01-31 2025-03-31 2025-05-31 2025-07-31 2025-08-31 2025-10-31", "2025-12-31"),
    ("2025-01-15", "FREQ=MONTHLY;BYMONTHDAY=1,15;COUNT=4", "2025-01-15 2025-02-01 2025-02-15 2025-03-01", "2025-03-15"),
    ("2025-03-30", "FREQ=MONTHLY;BYMONTHDAY=30,-1;COUNT=5", "2025-03-30 2025-03-31 2025-04-30 2025-05-30 2025-05-31", "2025-06-30"),
    ("2025-03-31", "FREQ=MONTHLY;BYDAY=5MO;COUNT=3", "2025-03-31 2025-06-30 2025-09-29", "2025-12-29"),
    ("2025-01-20", "FREQ=MONTHLY;BYDAY=2TU;COUNT=2", "2025-02-11 2025-03-11", "2025-04-08"),
    ("2025-08-31", "FREQ=MONTHLY;INTERVAL=3;COUNT=3", "2025-08-31 2026-05-31 2026-08-31", "2027-05-31"),
    ("2024-02-29", "FREQ=YEARLY;COUNT=3", "2024-02-29 2028-02-29 2032-02-29", "2036-02-29"),
    ("2025-03-05", "FREQ=WEEKLY;BYDAY=MO,WE,FR;COUNT=4", "2025-03-05 2025-03-07 2025-03-10 2025-03-12", "2025-03-14"),
    ("2025-03-06", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,TH;COUNT=4", "2025-03-06 2025-03-18 2025-03-20 2025-04-01", "2025-04-03"),
    ("2025-03-03", "FREQ=DAILY;INTERVAL=3;COUNT=3", "2025-03-03 2025-03-06 2025-03-09", "2025-03-12"),
]


@pytest.fixture(params=CASES, ids=[case[1] for case in CASES])
def case(request):
    start, rule, meetings, beyond = request.param

    def make():
        cal = Calendar()
        cal.book("team", "oak", nine(date.fromisoformat(start)), HOUR, rule)
        return cal

    return make, [date.fromisoformat(day) for day in meetings.split()], date.fromisoformat(beyond)


def nine(day):
    return datetime.combine(day, time(9))


def held(cal, room=None, since=datetime(2024, 1, 1)):
    return [m.start.date() for m in cal.agenda(since, datetime(2037, 1, 1), room)]


def test_every_view_has_the_same_meetings(case):
    make, meetings, beyond = case
    cal = make()
    assert held(cal) == meetings
    for number, day in enumerate(meetings):
        assert held(cal, since=nine(day)) == meetings[number:]
        assert day_sheet(cal, "oak", day) == ["09:00-10:00 team"]
        assert free_slots(cal, "oak", day) == [(time(8), time(9)), (time(10), time(18))]
    assert day_sheet(cal, "oak", beyond) == []


def test_room_is_held_to_the_end_and_no_longer(case):
    make, meetings, beyond = case
    cal = make()
    with pytest.raises(Conflict):
        cal.book("pitch", "oak", nine(meetings[-1]), HOUR)
    cal.book("later", "oak", nine(beyond), HOUR)
    assert cal.names() == ["later", "team"]


def test_last_meeting_can_be_cancelled(case):
    make, meetings, beyond = case
    cal = make()
    cal.cancel("team", meetings[-1])
    assert held(cal) == meetings[:-1]
    with pytest.raises(LookupError):
        cal.cancel("team", beyond)


def test_split_anywhere_keeps_the_dates(case):
    make, meetings, _ = case
    for number, day in enumerate(meetings):
        cal = make()
        cal.split("team", day, "rest", room="elm")
        assert (held(cal, "oak"), held(cal, "elm")) == (meetings[:number], meetings[number:])
        assert cal.names() == (["rest", "team"] if number else ["rest"])


def test_splitting_again_and_again(case):
    make, meetings, _ = case
    cal, name = make(), "team"
    for day in meetings[1:]:
        cal.split(name, day, str(day))
        name = str(day)
        assert held(cal) == meetings


def test_cancelled_meetings_count_across_a_split():
    cal = Calendar()
    cal.book("close", "oak", datetime(2025, 1, 31, 9), HOUR, "FREQ=MONTHLY;COUNT=5")
    cal.cancel("close", date(2025, 3, 31))
    cal.cancel("close", date(2025, 7, 31))
    cal.split("close", date(2025, 5, 31), "rest", at=time(14))
    assert held(cal) == [date(2025, 1, 31), date(2025, 5, 31), date(2025, 8, 31)]
