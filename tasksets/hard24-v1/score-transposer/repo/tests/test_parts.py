import pytest

from partwright import from_keyboard, layout, out_of_range, part_for, playback, read, transpose, write

TUNE = "key=F time=3/4 | F4:4 A4:4. Bb4:8 | C5:2 r:4 |"


def sound(score):
    return [number for _, _, number in playback(score)]


def test_round_trip():
    assert write(read(TUNE)) == TUNE


@pytest.mark.parametrize(
    "interval, expected",
    [
        ("M2", "key=G time=3/4 | G4:4 B4:4. C5:8 | D5:2 r:4 |"),
        ("-m3", "key=D time=3/4 | D4:4 F#4:4. G4:8 | A4:2 r:4 |"),
        ("A2", "key=Ab time=3/4 | Ab4:4 C5:4. Db5:8 | Eb5:2 r:4 |"),
    ],
)
def test_transpose(interval, expected):
    assert write(transpose(read(TUNE), interval)) == expected


def test_no_triple_accidentals():
    assert write(transpose(read("key=C time=4/4 | F##4:1 |"), "A1")) == "key=C# time=4/4 | G#4:1 |"


def test_part_sounds_like_the_score():
    assert sound(part_for(read(TUNE), "horn")) == sound(read(TUNE)) == [65, 69, 70, 72]


def test_c_flat():
    text = "key=Gb time=4/4 | Bb4:2 Cb5:2 |"
    assert (write(read(text)), sound(read(text))) == (text, [70, 71])


def test_range():
    assert out_of_range(part_for(read("key=C time=4/4 | C4:1 | C3:1 |"), "clarinet"), "clarinet") == [2]


def test_keyboard():
    score = from_keyboard("F", "4/4", [[(70, "4"), (71, "4"), (68, "4"), (None, "4")]])
    assert write(score) == "key=F time=4/4 | Bb4:4 B4:4 Ab4:4 r:4 |"


def test_accidentals_last_for_the_bar():
    score = read("key=G time=4/4 | F#4:4 F4:4 F4:2 | F4:1 |")
    assert layout(score) == [[(1, None), (1, "n"), (1, None)], [(1, "n")]]


def test_overfull_bar():
    with pytest.raises(ValueError):
        read("key=C time=2/4 | C4:2 D4:4 |")
