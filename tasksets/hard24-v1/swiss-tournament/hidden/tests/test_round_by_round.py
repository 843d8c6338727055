import pytest

from swiss import Tournament

RATINGS = {"A": 2000, "B": 1900, "C": 1800, "D": 1700, "E": 1600, "F": 1500, "G": 1400, "H": 1300, "I": 1200}
ROUNDS = [
    ([("A", "E", "1-0"), ("F", "B", "0-1"), ("C", "G", "1/2"), ("H", "D", "+-")], "I"),
    ([("B", "A", "1/2"), ("I", "H", "0-1"), ("D", "C", "0-1"), ("G", "E", "1-0")], "F"),
    ([("A", "H", "0-1"), ("C", "B", "1-0"), ("F", "G", "1/2")], "E"),
    ([("H", "C", "1/2"), ("G", "A", "0-1"), ("B", "I", "1-0"), ("E", "F", "1-0")], "D"),
]


def played(rounds):
    t = Tournament(RATINGS)
    for games, bye in rounds:
        t.close_round(games, bye)
    return t


def sheets(t, after=None):
    pairing = t.pairings(after)
    return [tuple(row) for row in t.standings(after)], t.crosstable(after), list(pairing.boards), pairing.bye


def with_result(rounds, number, white, result):
    games, bye = rounds[number - 1]
    games = [(w, b, result if w == white else old) for w, b, old in games]
    return [*rounds[: number - 1], (games, bye), *rounds[number:]]


def check(t, rounds):
    """Every sheet is that of a tournament which has got just so far."""
    assert t.rounds_played == len(rounds)
    assert sheets(t) == sheets(played(rounds))
    for number in range(len(rounds) + 1):
        assert sheets(t, number) == sheets(played(rounds[:number]))


def test_figures_after_round_two():
    assert [tuple(row)[:4] for row in played(ROUNDS).standings(after=2)] == [
        ("H", 2, 1, 1),
        ("B", 1.5, 2.5, 1.75),
        ("A", 1.5, 1.5, 0.75),
        ("C", 1.5, 1.5, 0.75),
        ("G", 1.5, 1.5, 0.75),
        ("I", 1, 2, 0),
        ("F", 1, 1.5, 0),
        ("E", 0, 3, 0),
        ("D", 0, 1.5, 0),
    ]


def test_earlier_rounds_stay_as_they_were():
    check(played(ROUNDS), ROUNDS)


@pytest.mark.parametrize(
    "number, white, result", [(1, "A", "0-1"), (1, "H", "1/2"), (2, "B", "-+"), (3, "C", "1/2"), (4, "G", "1-0")]
)
def test_correction_reaches_every_later_round(number, white, result):
    t = played(ROUNDS)
    check(t, ROUNDS)
    t.correct(number, white, result)
    check(t, with_result(ROUNDS, number, white, result))


def test_play_goes_on_after_corrections():
    t = played(ROUNDS[:3])
    t.correct(2, "D", "1-0")
    t.correct(1, "C", "0-1")
    t.close_round(*ROUNDS[3])
    check(t, with_result(with_result(ROUNDS, 2, "D", "1-0"), 1, "C", "0-1"))


def test_reopened_round_leaves_no_trace():
    t = played(ROUNDS)
    t.correct(1, "A", "1/2")
    t.reopen()
    check(t, with_result(ROUNDS[:3], 1, "A", "1/2"))
    with pytest.raises(LookupError):
        t.standings(after=4)


def test_projection_leaves_no_trace():
    t = played(ROUNDS[:2])
    assert [tuple(row) for row in t.projection(*ROUNDS[2])] == sheets(played(ROUNDS[:3]))[0]
    check(t, ROUNDS[:2])


def test_refused_changes_leave_no_trace():
    t = played(ROUNDS[:2])
    with pytest.raises(ValueError):
        t.close_round([("A", "Z", "1-0")])
    with pytest.raises(ValueError):
        t.correct(1, "A", "2-0")
    check(t, ROUNDS[:2])
