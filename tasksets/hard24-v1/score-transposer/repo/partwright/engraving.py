"""Where the notes go on the staff, and which need an accidental."""

from .notation import SIGNS

BOTTOM_LINE = {"treble": 30, "alto": 24, "bass": 18}


def layout(score, clef="treble"):
    """For each bar, the (position, sign) of each pitched note.

    Position 0 is the bottom line and 1 the space above it. The sign is None where the key, or an
    earlier accidental at that position in the bar, says it already; `n` is a natural.
    """
    bars = []
    for bar in score.bars:
        in_force, heads = {}, []
        for pitch in (note.pitch for note in bar if note.pitch):
            expected = in_force.get(pitch.degree, score.key.alter(pitch.step))
            sign = None if pitch.alter == expected else SIGNS[pitch.alter] or "n"
            in_force[pitch.degree] = pitch.alter
            heads.append((pitch.degree - BOTTOM_LINE[clef], sign))
        bars.append(heads)
    return bars
