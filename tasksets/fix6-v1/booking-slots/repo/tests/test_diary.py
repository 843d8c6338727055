import pytest

from booking import Diary, Unavailable, day_sheet, utilisation


def test_starts_follow_the_step():
    assert Diary(["09:10-12:00"], step=20).available(30)[:3] == ["09:10", "09:30", "09:50"]


def test_no_double_booking_until_cancelled():
    diary = Diary(["09:00-12:00"])
    diary.book("10:00", 45)
    with pytest.raises(Unavailable):
        diary.book("10:15", 15)
    diary.cancel("10:00")
    diary.book("10:15", 15)


def test_buffer():
    diary = Diary(["09:00-12:00"], buffer=10)
    diary.book("09:00", 30)
    assert diary.available(30)[0] == "09:45"


def test_notice():
    assert Diary(["09:00-12:00"], notice=60).available(30, now="09:05")[0] == "10:15"


def test_reports():
    diary = Diary(["14:00-16:00", "09:00-10:30", "10:00-11:00"])
    diary.book("14:30", 60)
    assert day_sheet(diary) == ["Open 09:00-11:00", "Open 14:00-16:00", "  14:30-15:30"]
    assert utilisation(diary) == 0.25
