"""Relates regions to genes. The README defines the columns."""

from dataclasses import dataclass

from .features import Feature
from .index import FeatureIndex


@dataclass(frozen=True)
class Annotation:
    """One row. For an intergenic region, `gene`, `distance` and `tss_offset` are None."""

    region: Feature
    gene: Feature | None
    relation: str
    distance: int | None
    tss_offset: int | None


def annotate(regions, genes, max_distance=10_000):
    """The rows for all the regions, in their order."""
    index = FeatureIndex(genes)
    return [row for region in regions for row in _rows(region, index, max_distance)]


def _rows(region, index, max_distance):
    if hits := index.overlapping(region.interval):
        return [Annotation(region, gene, "overlap", 0, _tss_offset(region, gene)) for gene in hits]
    nearby = [_neighbour(region, gene) for gene in index.overlapping(region.interval, max_distance + 1)]
    if not nearby:
        return [Annotation(region, None, "intergenic", None, None)]
    least = min(row.distance for row in nearby)
    return [row for row in nearby if row.distance == least]


def _neighbour(region, gene):
    if region.interval.end <= gene.interval.start:
        side, between = -1, range(region.interval.end, gene.interval.start)
    else:
        side, between = 1, range(gene.interval.end + 1, region.interval.start)
    relation = "downstream" if side == gene.direction else "upstream"
    return Annotation(region, gene, relation, len(between), _tss_offset(region, gene))


def _tss_offset(region, gene):
    return (region.interval.start - gene.tss) * gene.direction
