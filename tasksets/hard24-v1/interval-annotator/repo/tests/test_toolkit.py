import pytest

from annotab import FormatError, Interval, annotate, bed, coverage, gff, promoters, report

GFF = (
    "##gff-version 3\n"
    "chr1\tlab\tgene\t101\t200\t.\t+\t.\tID=abcA;Note=first\n"
    "chr1\tlab\tgene\t901\t1200\t.\t-\t.\tID=abcB\n"
)
BED = "chr1\t150\t160\tp1\t7\t.\nchr1\t20\t90\tp2\t3\t.\nchr2\t5\t9\tp3\t1\t.\n"


def test_files_round_trip():
    assert gff.write(gff.read(GFF)) == GFF
    assert bed.write(bed.read(BED)) == BED


def test_table():
    assert report.table(annotate(bed.read(BED), gff.read(GFF))).splitlines()[1:] == [
        "p1\tchr1:151-160\tabcA\toverlap\t0\t50",
        "p2\tchr1:21-90\tabcA\tupstream\t10\t-80",
        "p3\tchr2:6-9\t.\tintergenic\t.\t.",
    ]


def test_promoter():
    assert promoters(gff.read(GFF), 500, 10)[0].interval == Interval("chr1", 0, 111)


def test_coverage():
    assert coverage.bases(bed.read(BED)) == 84


def test_browser_notation():
    assert str(Interval.parse("chr1:1,001-2,000")) == "chr1:1001-2000"


def test_errors_name_the_line():
    with pytest.raises(FormatError) as caught:
        bed.read("# peaks\nchr1\tten\t20\n")
    assert caught.value.line == 2
