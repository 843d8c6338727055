"""Named, stranded intervals: genes, peaks and the like."""

from dataclasses import dataclass

from .intervals import Interval

STRANDS = ("+", "-", ".")


@dataclass(frozen=True)
class Feature:
    """`attributes` holds the (key, value) pairs of a GFF3 line other than its ID."""

    interval: Interval
    name: str = "."
    strand: str = "."
    score: str = "."
    kind: str = "region"
    source: str = "."
    phase: str = "."
    attributes: tuple = ()

    def __post_init__(self):
        if self.strand not in STRANDS:
            raise ValueError(f"bad strand {self.strand!r}")

    @property
    def direction(self):
        """1 if transcription runs towards higher positions, and -1 otherwise."""
        return -1 if self.strand == "-" else 1

    @property
    def tss(self):
        """The position of the first transcribed base."""
        return self.interval.end if self.strand == "-" else self.interval.start
