"""BED files with three to six columns. Further columns are ignored."""

from .errors import FormatError
from .features import Feature
from .intervals import Interval

_HEADERS = ("#", "track ", "browser ")


def read(text):
    """The features of a file, in its order."""
    features = []
    for number, line in enumerate(text.splitlines(), start=1):
        if line.strip() and not line.startswith(_HEADERS):
            try:
                features.append(_feature(line.split("\t")))
            except ValueError as error:
                raise FormatError(number, str(error)) from None
    return features


def _feature(columns):
    if len(columns) < 3:
        raise ValueError("expected at least three columns")
    chrom, start, end, name, score, strand = (columns + ["."] * 3)[:6]
    interval = Interval(chrom, int(start), int(end))
    if not interval.length:
        raise ValueError("a feature needs at least one base")
    return Feature(interval, name, strand, score)


def _line(feature):
    interval = feature.interval
    columns = (interval.chrom, interval.start, interval.end, feature.name, feature.score, feature.strand)
    return "\t".join(map(str, columns)) + "\n"


def write(features):
    """A file with six columns."""
    return "".join(map(_line, features))
