"""Windows around the starts of genes."""

from .features import Feature
from .intervals import Interval


def promoters(genes, upstream=1000, downstream=100, sizes=None):
    """For each gene: `upstream` bases, the first transcribed base, and `downstream` more.

    Windows are cut off at the start of the chromosome, and at its end if `sizes` has its length.
    """
    windows = []
    for gene in genes:
        chrom = gene.interval.chrom
        left, right = (upstream, downstream)[:: gene.direction]
        start, end = max(0, gene.tss - left), gene.tss + right + 1
        if sizes and chrom in sizes:
            end = min(end, sizes[chrom])
        windows.append(Feature(Interval(chrom, start, end), gene.name, gene.strand, kind="promoter"))
    return windows
