from itertools import permutations

import pytest

from gridcalc import Sheet


def test_corrected_quantity():
    sheet = Sheet({
        "A1": 100, "B1": 4, "C1": "=A1/B1", "D1": "=IFERROR(C1, 0)",
        "A2": 60, "B2": 2, "C2": "=A2/B2", "D2": "=IFERROR(C2, 0)",
        "D3": "=SUM(D1:D2)",
    })
    assert sheet.get("D3") == 55
    sheet.set("B1", 0)
    assert sheet.get("D3") == 30
    sheet.set("B1", 5)
    assert sheet.get("C1") == 20
    assert sheet.get("D3") == 50


@pytest.mark.parametrize("formula, before, after", [
    ("=IFERROR(C1, -1)", -1, 26),
    ("=ISERROR(C1)", True, False),
    ("=COUNT(B1:C1)", 0, 2),
    ("=IFERROR(SUM(B1:C1), -1)", -1, 51),
])
def test_row_that_never_had_a_value(formula, before, after):
    sheet = Sheet({"B1": "=100/A1", "C1": "=B1+1", "D1": formula, "E1": "=D1"})
    assert sheet.get("E1") == before
    sheet.set("A1", 4)
    assert sheet.get("E1") == after


def test_failing_formula_is_replaced():
    sheet = Sheet({"A1": "=1/0", "B1": "=IFERROR(A1, -1)"})
    assert sheet.get("B1") == -1
    sheet.set("A1", 7)
    assert sheet.get("B1") == 7


def test_error_in_a_branch_not_taken_before():
    sheet = Sheet({"A1": True, "B1": "=IF(A1, 1, 10/A2)", "C1": "=IFERROR(B1, -1)"})
    assert sheet.get("C1") == 1
    sheet.set("A1", False)
    assert sheet.get("C1") == -1
    sheet.set("A2", 5)
    assert sheet.get("C1") == 2


@pytest.mark.parametrize("formula", ["=IFERROR(Rate * 10, -1)", "=IFERROR(A1, -1)"])
@pytest.mark.parametrize("content", [3, "=1+2"])
def test_name_is_defined_later(formula, content):
    sheet = Sheet({"A1": "=Rate * 10", "B1": formula})
    assert sheet.get("B1") == -1
    sheet.define("Rate", content)
    assert sheet.get("B1") == 30
    sheet.define("Rate", None)
    assert sheet.values("A1", "B1") == ["#NAME?", -1]
    sheet.define("Rate", 4)
    assert sheet.get("B1") == 40


def test_every_order_of_entry_matches_a_reopened_sheet():
    entries = [("A1", 8), ("Share", "=A1/A2"), ("A2", 2), ("B1", "=Share+1"), ("C1", "=IFERROR(B1, -1)")]
    for order in permutations(entries):
        sheet, cells, names = Sheet({"D1": "=C1*2"}), {"D1": "=C1*2"}, {}
        for key, content in order:
            (sheet.define if key == "Share" else sheet.set)(key, content)
            (names if key == "Share" else cells)[key] = content
            assert sheet.values("A1", "D2") == Sheet(cells, names).values("A1", "D2")
        assert sheet.get("D1") == 10


def test_cycle_is_reported_and_can_be_broken():
    sheet = Sheet({"A1": "=B1+1", "B1": "=IFERROR(A1, 0)", "C1": "=B1"})
    assert sheet.values("A1", "C1") == ["#CYCLE!"] * 3
    sheet.set("A1", 3)
    assert sheet.values("A1", "C1") == [3, 3, 3]


def test_reference_to_an_empty_cell():
    assert Sheet({"B1": "=A1"}).values("A1", "B1") == [None, 0]


def test_unaffected_values_are_kept():
    sheet = Sheet({"B1": "=10/A1", "C1": "=IFERROR(B1*Rate, 0)", "A2": 1, "B2": "=A2+1", "C2": "=B2*2"})
    assert sheet.get("C2") == 4
    assert sheet.evaluations == 2
    for edit in (lambda: sheet.set("A1", 5), lambda: sheet.define("Rate", 3)):
        assert sheet.get("C1") == 0
        edit()
        before = sheet.evaluations
        assert sheet.get("C2") == 4
        assert sheet.evaluations == before
    assert sheet.get("C1") == 6
