import pytest

from booking import Diary, Unavailable, day_sheet


def test_reported_morning():
    diary = Diary(["09:00-12:00"], step=30)
    diary.book("10:00", 30)
    assert diary.available(30) == ["09:00", "09:30", "10:30", "11:00", "11:30"]
    for time in ["10:30", "09:30", "11:30", "09:00", "11:00"]:
        diary.book(time, 30)
    assert diary.available(30) == []


@pytest.mark.parametrize(
    "length, expected",
    [(30, ["09:00", "09:30"]), (31, ["09:00"]), (45, ["09:00"]), (60, ["09:00"]), (61, [])],
)
def test_over_by_closing_time(length, expected):
    assert Diary(["09:00-10:00"], step=30, buffer=10).available(length) == expected


def test_end_of_the_day():
    assert Diary(["23:00-24:00"], step=30).available(30) == ["23:00", "23:30"]


def test_one_minute_of_overlap_is_refused():
    diary = Diary(["09:00-12:00"], step=30)
    diary.book("10:00", 31)
    assert diary.available(31) == ["09:00", "11:00"]
    with pytest.raises(Unavailable):
        diary.book("10:30", 30)


@pytest.mark.parametrize(
    "buffer, expected", [(15, ["09:00", "09:15", "10:45", "11:00"]), (16, ["09:00", "11:00"])]
)
def test_buffer_may_be_met_exactly(buffer, expected):
    diary = Diary(["09:00-11:30"], buffer=buffer)
    diary.book("10:00", 30)
    assert diary.available(30) == expected


@pytest.mark.parametrize("now, expected", [("09:00", ["10:00", "10:30"]), ("09:01", ["10:30"])])
def test_notice_may_be_met_exactly(now, expected):
    assert Diary(["09:00-11:00"], step=30, notice=60).available(30, now=now) == expected


def test_appointments_run_across_a_handover():
    diary = Diary(["09:45-11:00", "09:00-09:45"], step=30)
    assert diary.available(60) == ["09:00", "09:30", "10:00"]
    assert day_sheet(diary) == ["Open 09:00-11:00"]


def test_a_break_separates_shifts():
    assert Diary(["09:00-10:00", "10:01-11:01"], step=30).available(60) == ["09:00", "10:01"]


def test_nested_and_chained_shifts():
    diary = Diary(["06:00-07:00", "09:00-11:00", "09:30-10:00", "11:00-12:00", "11:30-13:00"], step=60)
    assert diary.available(60) == ["06:00", "09:00", "10:00", "11:00", "12:00"]
    assert day_sheet(diary) == ["Open 06:00-07:00", "Open 09:00-13:00"]
