"""Annotate genomic regions with genes."""

from . import bed, coverage, gff, report
from .annotation import Annotation, annotate
from .errors import FormatError
from .features import Feature
from .flanks import promoters
from .index import FeatureIndex
from .intervals import Interval

__all__ = [
    "Annotation",
    "Feature",
    "FeatureIndex",
    "FormatError",
    "Interval",
    "annotate",
    "bed",
    "coverage",
    "gff",
    "promoters",
    "report",
]
