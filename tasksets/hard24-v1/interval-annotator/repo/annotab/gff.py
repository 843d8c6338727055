"""GFF3 files. A feature's name is its ID attribute."""

from urllib.parse import quote, unquote

from .errors import FormatError
from .features import Feature
from .intervals import Interval

HEADER = "##gff-version 3\n"
_ORIGIN = 1


def read(text, kind=None):
    """The features of a file, in its order; only those of one `kind`, if that is given."""
    features = []
    for number, line in enumerate(text.splitlines(), start=1):
        if line.startswith("##FASTA"):
            break
        if line.strip() and not line.startswith("#"):
            try:
                features.append(_feature(line.split("\t")))
            except ValueError as error:
                raise FormatError(number, str(error)) from None
    return [feature for feature in features if kind in (None, feature.kind)]


def _attributes(column):
    pairs = [part.partition("=") for part in column.split(";") if part not in ("", ".")]
    return {key: value for key, _, value in pairs}


def _feature(columns):
    chrom, source, kind, start, end, score, strand, phase, last = columns
    if int(end) < int(start):
        raise ValueError("the end is before the start")
    interval = Interval(chrom, *(int(position) - _ORIGIN for position in (start, end)))
    attributes = _attributes(last)
    name = unquote(attributes.pop("ID", "."))
    return Feature(interval, name, strand, score, kind, source, phase, tuple(attributes.items()))


def _line(feature):
    interval = feature.interval
    named = [] if feature.name == "." else [("ID", quote(feature.name, safe=" :|"))]
    last = ";".join(f"{key}={value}" for key, value in [*named, *feature.attributes]) or "."
    positions = [str(position + _ORIGIN) for position in (interval.start, interval.end)]
    columns = [interval.chrom, feature.source, feature.kind, *positions]
    return "\t".join([*columns, feature.score, feature.strand, feature.phase, last]) + "\n"


def write(features):
    """A file with its version line."""
    return HEADER + "".join(map(_line, features))
