from datetime import date
from itertools import product

import pytest

from ledger import Entry, FormatError, dumps, loads

WRITTEN = [
    ("Receipts in S:\\scans\\", r"Receipts in S:\\scans\\"),
    ("S:\\new\\receipts", r"S:\\new\\receipts"),
    ("a\\|b", r"a\\\|b"),
    ("\\\\", r"\\\\"),
    ("one\r\ntwo|three", r"one\r\ntwo\|three"),
    (' "café",\t5% ', ' "café",\t5% '),
    ("", ""),
]


def entry(memo, account="cash"):
    return Entry(date(2024, 3, 28), account, memo, -4250)


def export(field):
    return f"LEDGER/1\n2024-03-28|cash|{field}|-42.50\nEND|1|-42.50\n"


@pytest.mark.parametrize("memo, field", WRITTEN)
def test_archived_files_load(memo, field):
    assert [loaded.memo for loaded in loads(export(field))] == [memo]


def test_every_short_memo_survives():
    memos = ["".join(chars) for size in range(5) for chars in product("\\|\n\rnr", repeat=size)]
    assert [loaded.memo for loaded in loads(dumps([entry(memo) for memo in memos]))] == memos


def test_accounts_survive():
    (loaded,) = loads(dumps([entry("|", account="branch\\north\\")]))
    assert (loaded.account, loaded.memo, loaded.cents) == ("branch\\north\\", "|", -4250)


@pytest.mark.constraint
@pytest.mark.parametrize("memo, field", WRITTEN)
def test_written_text_is_unchanged(memo, field):
    assert dumps([entry(memo)]) == export(field)


@pytest.mark.constraint
def test_empty_export():
    assert dumps([]) == "LEDGER/1\nEND|0|0.00\n"
    assert loads("LEDGER/1\nEND|0|0.00\n") == []


@pytest.mark.constraint
def test_an_unescaped_bar_is_still_refused():
    with pytest.raises(FormatError) as caught:
        loads(export("a|b"))
    assert caught.value.line == 2
