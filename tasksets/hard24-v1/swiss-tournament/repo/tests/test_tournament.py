import pytest

from swiss import NoPairing, Tournament

RATINGS = {"A": 2000, "B": 1900, "C": 1800, "D": 1700}


@pytest.fixture
def t():
    t = Tournament(RATINGS)
    t.close_round([("A", "C", "1-0"), ("B", "D", "1/2")])
    t.close_round([("D", "A", "0-1"), ("C", "B", "1-0")])
    return t


def points(rows):
    return {row.name: row.points for row in rows}


def test_first_round_is_top_half_against_bottom_half():
    assert Tournament({**RATINGS, "E": 1600}).pairings() == ([("A", "C"), ("B", "D")], "E")


def test_nobody_meets_twice(t):
    assert sorted(map(sorted, t.pairings().boards)) == [["A", "B"], ["C", "D"]]
    t.close_round([("A", "B", "1/2"), ("C", "D", "1/2")])
    with pytest.raises(NoPairing):
        t.pairings()


def test_standings(t):
    assert [row[:4] for row in t.standings()] == [
        ("A", 2, 1.5, 1.5),
        ("C", 1, 2.5, 0.5),
        ("D", 0.5, 2.5, 0.25),
        ("B", 0.5, 1.5, 0.25),
    ]
    assert t.crosstable()[0] == "1. A +2w +3b 2"


def test_points_after_an_earlier_round(t):
    assert points(t.standings(after=1)) == {"A": 1, "B": 0.5, "C": 0, "D": 0.5}


def test_correction(t):
    t.correct(2, "C", "1/2")
    assert points(t.standings()) == {"A": 2, "B": 1, "C": 0.5, "D": 0.5}


def test_forfeit_winner_gets_no_bye():
    t = Tournament({"A": 2000, "B": 1900, "C": 1800})
    t.close_round([("A", "B", "-+")], bye="C")
    assert t.pairings().bye == "A"


def test_unknown_player(t):
    with pytest.raises(ValueError):
        t.close_round([("A", "Z", "1-0")])
    assert t.rounds_played == 2
