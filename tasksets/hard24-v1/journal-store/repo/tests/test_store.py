import pytest

from journalkv import CorruptLog, FileDevice, MemoryDevice, ReadOnly, Store
from journalkv.shipping import fetch


def test_reopening_a_file(tmp_path):
    store = Store(FileDevice(tmp_path / "till.log"))
    store.put("a", b"1")
    store.put("b", b"2")
    store.delete("a")
    assert Store(FileDevice(tmp_path / "till.log")).items() == [("b", b"2")]


def test_batch_that_raises_writes_nothing():
    disk = MemoryDevice()
    with pytest.raises(TypeError), Store(disk).batch() as batch:
        batch.put("a", b"1")
        batch.put("b", 2)
    assert disk.read() == b""


def test_power_cut_inside_a_record():
    disk = MemoryDevice()
    store = Store(disk)
    store.put("a", b"1")
    store.put("b", b"2")
    disk = MemoryDevice(disk.read()[:-20])
    Store(disk).put("c", b"3")
    assert Store(disk).items() == [("a", b"1"), ("c", b"3")]


def test_full_disk():
    disk = MemoryDevice(capacity=40)
    store = Store(disk)
    store.put("a", b"1")
    with pytest.raises(OSError):
        store.put("b", b"2")
    disk.capacity = None
    store.put("c", b"3")
    assert Store(disk).items() == store.items() == [("a", b"1"), ("c", b"3")]


def test_damage_in_the_middle():
    disk = MemoryDevice()
    Store(disk).put("a", b"1")
    with pytest.raises(CorruptLog):
        Store(MemoryDevice(b"\0" + disk.read()[1:]))


def test_readonly():
    with pytest.raises(ReadOnly):
        Store(MemoryDevice(), readonly=True).put("a", b"1")


def test_shipping_in_pieces():
    disk = MemoryDevice()
    store = Store(disk)
    for key in "abc":
        store.put(key, b"1")
    first = fetch(disk, limit=70)
    second = fetch(disk, first.offset)
    assert (first.more, second.more) == (True, False)
    assert first.data + second.data == disk.read()
