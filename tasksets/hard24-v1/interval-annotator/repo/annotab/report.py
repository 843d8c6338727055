"""Annotation tables for people and spreadsheets."""

from collections import Counter

COLUMNS = ("region", "position", "gene", "relation", "distance", "tss_offset")


def _cells(row):
    gene = row.gene and row.gene.name
    cells = (row.region.name, row.region.interval, gene, row.relation, row.distance, row.tss_offset)
    return ["." if cell is None else str(cell) for cell in cells]


def table(rows):
    """Tab-separated text with a header line."""
    return "".join("\t".join(cells) + "\n" for cells in [COLUMNS, *map(_cells, rows)])


def summary(rows):
    """The number of rows with each relation."""
    return dict(sorted(Counter(row.relation for row in rows).items()))
