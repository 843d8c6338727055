import pytest

from gridcalc import FormulaSyntaxError, Sheet


@pytest.mark.parametrize("formula, expected", [
    ("=1 + 2 * -3", -5),
    ('="n" & A1/2', "n2"),
    ("=SUM(A1:A4)", 10),
    ("=AVERAGE(A4:A1)", 5),
    ("=COUNT(A1:A4, 1/0)", 2),
    ("=IF(A1 > 3, 1, 1/0)", 1),
    ("=IFERROR(A1/A4, -1)", -1),
    ("=A1/A4", "#DIV/0!"),
    ("=A3 + 1", "#VALUE!"),
    ("=Nothing", "#NAME?"),
    ("=IFERROR(B1, 0)", "#CYCLE!"),
])
def test_formulas(formula, expected):
    assert Sheet({"A1": 4, "A2": 6, "A3": "n/a", "B1": formula}).get("B1") == expected


def test_edit_reaches_a_total():
    sheet = Sheet({"A1": 1, "A2": "=A1*2", "B1": "=SUM(A1:A3)"})
    assert sheet.get("B1") == 3
    sheet.set("A1", 2)
    sheet.set("A3", 10)
    assert sheet.get("B1") == 16


def test_error_clears():
    sheet = Sheet({"A1": 0, "B1": "=8/A1", "C1": "=B1+1", "D1": "=IFERROR(8/A1, 0)"})
    assert sheet.values("B1", "D1") == ["#DIV/0!", "#DIV/0!", 0]
    sheet.set("A1", 2)
    assert sheet.values("B1", "D1") == [4, 5, 4]


def test_redefined_name():
    sheet = Sheet({"A1": "=rate * 10"}, {"Rate": 2})
    assert sheet.get("A1") == 20
    sheet.define("RATE", "=1+2")
    assert sheet.get("A1") == 30


def test_only_affected_cells_are_recalculated():
    sheet = Sheet({"A1": 1, "A2": 2, "B1": "=A1+1", "B2": "=A2+1"})
    sheet.values("B1", "B2")
    sheet.set("A1", 5)
    assert sheet.values("B1", "B2") == [6, 3]
    assert sheet.evaluations == 3


def test_malformed_formula():
    with pytest.raises(FormulaSyntaxError):
        Sheet({"A1": "=SUM(1,"})
