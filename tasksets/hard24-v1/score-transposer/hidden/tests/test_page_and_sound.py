import pytest

from partwright import from_keyboard, layout, out_of_range, part_for, playback, read, transpose, write

WHITE = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
ACCIDENTALS = {"bb": -2, "b": -1, "": 0, "#": 1, "##": 2}
NAMES = [f"{letter}{sign}4" for letter in WHITE for sign in ACCIDENTALS]


def melody(names, key="C"):
    return read(f"key={key} time=4/4 | " + " ".join(f"{name}:1 |" for name in names))


def page(score):
    return [token.partition(":")[0] for token in write(score).split() if ":" in token]


def sound(score):
    return [number for _, _, number in playback(score)]


def number(name):
    return 12 * (int(name[-1]) + 1) + WHITE[name[0]] + ACCIDENTALS[name[1:-1]]


def position(name):
    return 7 * (int(name[-1]) - 4) + "CDEFGAB".index(name[0]) - 2


def positions(score):
    return [place for bar in layout(score) for place, _ in bar]


def test_alto_sax_leading_note():
    part = part_for(read("key=Em time=4/4 | E4:4 D#4:4 E4:2 |"), "alto sax")
    assert write(part) == "key=C#m time=4/4 | C#5:4 B#4:4 C#5:2 |"
    assert sound(part) == [64, 63, 64]


def test_typed_notes():
    score = melody(NAMES)
    assert page(score) == NAMES
    assert sound(score) == [number(name) for name in NAMES]
    assert positions(score) == [position(name) for name in NAMES]


@pytest.mark.parametrize("key", ["C", "F#", "Cb"])
@pytest.mark.parametrize(
    "interval, semitones",
    [("P1", 0), ("A1", 1), ("-A1", -1), ("m2", 1), ("-M2", -2), ("A4", 6), ("d5", 6), ("M7", 11), ("-m10", -15)],
)
def test_page_and_sound_agree_after_transposing(key, interval, semitones):
    moved = transpose(melody(NAMES, key), interval)
    expected = [number(name) + semitones for name in NAMES]
    assert sound(moved) == expected
    assert [number(name) for name in page(moved)] == expected
    assert positions(moved) == [position(name) for name in page(moved)]


@pytest.mark.parametrize(
    "before, interval, after",
    [
        ("A#4", "M2", "B#4"),
        ("Db5", "-M2", "Cb5"),
        ("Dbb5", "-M2", "Cbb5"),
        ("B#3", "m2", "C#4"),
        ("A##4", "M2", "B##4"),
        ("B##4", "A1", "C##5"),
        ("Cbb5", "-A1", "Bbb4"),
        ("A##4", "A1", "B#4"),
        ("Dbb5", "-A1", "Cb5"),
        ("F##4", "A1", "G#4"),
        ("Fbb4", "-A1", "Ebb4"),
    ],
)
def test_spelling(before, interval, after):
    assert page(transpose(melody([before]), interval)) == [after]


def test_enharmonic_key():
    moved = transpose(melody(["F#4", "A#4", "A4"], "F#"), "M2")
    assert write(moved) == "key=Ab time=4/4 | Ab4:1 | C5:1 | Cb5:1 |"


@pytest.mark.parametrize(
    "key, expected",
    [
        ("C#", "B3 B#3 C#4 D4 D#4 E4 E#4 F#4 G4 G#4 A4 A#4 B4 B#4"),
        ("Gb", "Cb4 C4 Db4 D4 Eb4 E4 F4 Gb4 G4 Ab4 A4 Bb4 Cb5 C5"),
        ("C", "B3 C4 C#4 D4 D#4 E4 F4 F#4 G4 G#4 A4 A#4 B4 C5"),
        ("F", "B3 C4 Db4 D4 Eb4 E4 F4 Gb4 G4 Ab4 A4 Bb4 B4 C5"),
    ],
)
def test_recorded_notes(key, expected):
    played = list(range(59, 73))
    score = from_keyboard(key, "4/4", [[(note, "1")] for note in played])
    assert page(score) == expected.split()
    assert sound(score) == played
    assert positions(score) == [position(name) for name in expected.split()]


def test_rests_and_values():
    score = from_keyboard("C#", "4/4", [[(None, "4"), (72, "2.")]])
    assert write(score) == write(read(write(score))) == "key=C# time=4/4 | r:4 B#4:2. |"


def test_flat_is_cancelled_at_the_same_position():
    assert layout(read("key=C time=4/4 | Cb5:4 C4:4 C5:2 |")) == [[(5, "b"), (-2, None), (5, "n")]]


def test_range_at_the_lowest_note():
    assert out_of_range(melody(["B#3", "Cb4", "Cbb4", "B#6", "B##6"]), "flute") == [2, 3, 5]


def test_bad_note():
    with pytest.raises(ValueError):
        read("key=C time=4/4 | H4:1 |")
