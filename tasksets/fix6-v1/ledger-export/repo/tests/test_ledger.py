from datetime import date

import pytest

from ledger import Entry, FormatError, balances, dump, dumps, load, loads, missing_from

SALE = Entry(date(2024, 3, 1), "income:sales", "Order 17 | web shop", 12000)
POST = Entry(date(2024, 3, 2), "expenses:post", "", -450)


def test_layout():
    assert dumps([POST]) == "LEDGER/1\n2024-03-02|expenses:post||-4.50\nEND|1|-4.50\n"


def test_round_trip_through_a_file(tmp_path):
    dump([SALE, POST], tmp_path / "march.ledger")
    assert load(tmp_path / "march.ledger") == [SALE, POST]


@pytest.mark.parametrize("memo", ["two\nlines", "café", "S:\\scans"])
def test_memos_survive(memo):
    entry = Entry(date(2024, 3, 3), "cash", memo, 5)
    assert loads(dumps([entry])) == [entry]


def test_truncated_file():
    with pytest.raises(FormatError):
        loads(dumps([SALE, POST]).partition("END")[0])


def test_balances_roll_up():
    assert balances([POST, POST]) == {"expenses": -900, "expenses:post": -900}


def test_missing_entries():
    assert missing_from([POST], [SALE, POST, POST]) == [SALE, POST]
