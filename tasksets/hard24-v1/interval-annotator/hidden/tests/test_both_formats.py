import pytest

from annotab import FeatureIndex, FormatError, Interval, annotate, bed, coverage, gff, promoters

# Name, first base and last base counting from 1, and strand.
GENES = [
    ("long", 11, 40, "+"),
    ("nested", 15, 18, "-"),
    ("next", 41, 45, "-"),
    ("dot", 53, 53, "-"),
    ("plain", 70, 75, "."),
    ("last", 81, 84, "+"),
]
GFF = "##gff-version 3\n" + "".join(f"chr1\t.\tregion\t{a}\t{b}\t.\t{s}\t.\tID={n}\n" for n, a, b, s in GENES)
BED = "".join(f"chr1\t{a - 1}\t{b}\t{n}\t.\t{s}\n" for n, a, b, s in GENES)
FORMATS = [pytest.param("gff", marks=pytest.mark.constraint), "bed"]


def genes(format):
    return gff.read(GFF) if format == "gff" else bed.read(BED)


def spans(features):
    return [(feature.interval.start, feature.interval.end) for feature in features]


def expected_rows(first, last, limit):
    rows = []
    for name, a, b, strand in GENES:
        offset = b - first if strand == "-" else first - a
        if first <= b and a <= last:
            rows.append((name, "overlap", 0, offset))
        else:
            relation = "upstream" if (last < a) != (strand == "-") else "downstream"
            rows.append((name, relation, max(a - last, first - b) - 1, offset))
    least = min(row[2] for row in rows)
    nearest = [row for row in rows if row[2] == least <= limit]
    return [row for row in rows if row[1] == "overlap"] or nearest or [(None, "intergenic", None, None)]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("limit", [0, 4])
def test_annotation_at_every_position(format, limit):
    for first in range(1, 95):
        for size in (1, 3):
            peaks = bed.read(f"chr1\t{first - 1}\t{first - 1 + size}\n")
            rows = annotate(peaks, genes(format), max_distance=limit)
            found = [(row.gene and row.gene.name, row.relation, row.distance, row.tss_offset) for row in rows]
            assert found == expected_rows(first, first + size - 1, limit), (first, size)


@pytest.mark.parametrize("format", FORMATS)
def test_promoter_windows(format):
    windows = promoters(genes(format), 12, 2, sizes={"chr1": 82})
    assert spans(windows) == [(0, 13), (15, 30), (42, 57), (50, 65), (57, 72), (68, 82)]


@pytest.mark.parametrize("format", FORMATS)
def test_index(format):
    index = FeatureIndex(genes(format))
    for base in range(1, 90):
        found = [feature.name for feature in index.overlapping(Interval.parse(f"chr1:{base}-{base}"))]
        assert found == [name for name, a, b, _ in GENES if a <= base <= b]


@pytest.mark.parametrize("format", ["gff", pytest.param("bed", marks=pytest.mark.constraint)])
def test_intervals_and_coverage(format):
    features = genes(format)
    assert spans(features) == [(a - 1, b) for _, a, b, _ in GENES]
    assert coverage.bases(features) == 46
    assert [str(part) for part in coverage.merge(features)][:2] == ["chr1:11-45", "chr1:53-53"]


def test_conversion_between_formats():
    assert bed.write(gff.read(GFF)) == BED
    assert gff.write(bed.read(BED)) == GFF


@pytest.mark.constraint
def test_archived_files_do_not_move():
    text = GFF + "chr2\tlab\tCDS\t1\t9\t0.5\t+\t0\tID=a%3Bb;Parent=x,y\nchr2\tlab\tgap\t4\t4\t.\t.\t.\t.\n"
    assert gff.write(gff.read(text)) == text
    assert bed.write(bed.read(BED)) == BED


@pytest.mark.constraint
@pytest.mark.parametrize("start, end", [(10, 9), (0, 5)])
def test_impossible_gff_positions(start, end):
    with pytest.raises(FormatError):
        gff.read(f"chr1\t.\tgene\t{start}\t{end}\t.\t+\t.\tID=x\n")
