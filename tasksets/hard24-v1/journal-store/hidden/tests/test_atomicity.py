import struct
import zlib

import pytest

from journalkv import CorruptLog, FileDevice, MemoryDevice, Store
from journalkv.shipping import fetch


def log(*records, first=1):
    out = b""
    for serial, (kind, key, value) in enumerate(records, first):
        body = struct.pack(">IBHI", serial, kind, len(key), len(value)) + key + value
        out += struct.pack(">I", zlib.crc32(body)) + body
    return out


COMMIT = (3, b"", b"")
HISTORY = [(1, b"shelf", b"12"), COMMIT, (1, b"shelf", b"10"), (1, b"hold", b"6"), COMMIT]
TRANSFER = [(1, b"shelf", b"4"), (2, b"hold", b""), (1, b"van", b"6"), COMMIT]
FLOAT = [(1, b"float", b"50"), COMMIT]
BASE, WHOLE = log(*HISTORY), log(*HISTORY, *TRANSFER)
BEFORE = {"shelf": b"10", "hold": b"6"}
CUTS = range(len(BASE), len(WHOLE))


def head_office(data):
    """Read a log as the README describes it."""
    state, pending, offset, expected = {}, [], 0, 1
    while offset < len(data):
        checksum, serial, kind, keys, values = struct.unpack_from(">IIBHI", data, offset)
        end = offset + 15 + keys + values
        assert (checksum, serial) == (zlib.crc32(data[offset + 4 : end]), expected)
        assert kind in (1, 2, 3)
        if kind == 3:
            for action, key, value in pending:
                if action == 1:
                    state[key] = value
                else:
                    state.pop(key, None)
            pending = []
        else:
            pending.append((kind, data[offset + 15 : end - values].decode(), data[end - values : end]))
        offset, expected = end, expected + 1
    return state


def transfer(store):
    with store.batch() as batch:
        batch.put("shelf", b"4")
        batch.delete("hold")
        batch.put("van", b"6")


def everyone_sees(store, disk, expected):
    assert dict(store.items()) == expected
    assert dict(Store(disk, readonly=True).items()) == expected
    assert head_office(fetch(disk).data) == expected


def test_power_cut_at_every_byte():
    for cut in CUTS:
        disk = MemoryDevice(WHOLE[:cut])
        store = Store(disk)
        store.put("float", b"50")
        everyone_sees(store, disk, {**BEFORE, "float": b"50"})


def test_power_cut_in_the_first_batch():
    for cut in range(len(log(*TRANSFER))):
        disk = MemoryDevice(log(*TRANSFER)[:cut])
        store = Store(disk)
        store.put("float", b"50")
        everyone_sees(store, disk, {"float": b"50"})


def test_power_cut_with_a_file(tmp_path):
    (tmp_path / "till.log").write_bytes(WHOLE[:-15])
    disk = FileDevice(tmp_path / "till.log")
    store = Store(disk)
    store.put("float", b"50")
    everyone_sees(store, disk, {**BEFORE, "float": b"50"})


@pytest.mark.parametrize("restart", [False, True])
def test_disk_fills_at_every_byte(restart):
    for capacity in CUTS:
        disk = MemoryDevice(BASE, capacity=capacity)
        store = Store(disk)
        for _ in range(2):
            with pytest.raises(OSError):
                transfer(store)
            everyone_sees(store, disk, BEFORE)
        disk.capacity = None
        store = Store(disk) if restart else store
        store.put("float", b"50")
        everyone_sees(store, disk, {**BEFORE, "float": b"50"})


def test_disk_fills_after_earlier_writes_of_the_same_run():
    disk = MemoryDevice(WHOLE[:-3])
    store = Store(disk)
    store.put("float", b"50")
    disk.capacity = disk.size() + 45
    with pytest.raises(OSError):
        transfer(store)
    disk.capacity = None
    store.put("bags", b"9")
    everyone_sees(store, disk, {**BEFORE, "float": b"50", "bags": b"9"})


class FullAtSync(MemoryDevice):
    """Some file systems find out that they are full only when they flush."""

    full = False

    def sync(self):
        if self.full:
            self.full = False
            raise OSError(28, "No space left on device")
        super().sync()


def test_write_that_raises_at_sync_has_not_happened():
    disk = FullAtSync(BASE)
    store = Store(disk)
    disk.full = True
    with pytest.raises(OSError):
        transfer(store)
    everyone_sees(store, disk, BEFORE)
    store.put("float", b"50")
    everyone_sees(store, disk, {**BEFORE, "float": b"50"})


@pytest.mark.constraint
def test_bytes_of_a_log():
    disk = MemoryDevice(BASE)
    store = Store(disk)
    transfer(store)
    assert disk.read() == WHOLE
    store.put("float", b"50")
    assert disk.read() == log(*HISTORY, *TRANSFER, *FLOAT)
    assert disk.synced == disk.size()


@pytest.mark.constraint
def test_head_office_carries_on_from_its_offset():
    for cut in CUTS:
        disk = MemoryDevice(WHOLE[:cut])
        Store(disk).put("float", b"50")
        assert disk.read()[: len(BASE)] == BASE
        assert head_office(BASE + fetch(disk, len(BASE)).data)["float"] == b"50"


@pytest.mark.constraint
def test_reports_leave_a_batch_in_progress_alone():
    for cut in CUTS:
        disk = MemoryDevice(WHOLE[:cut])
        assert dict(Store(disk, readonly=True).items()) == BEFORE
        assert disk.read() == WHOLE[:cut]


@pytest.mark.constraint
@pytest.mark.parametrize("data", [WHOLE[:16] + b"?" + WHOLE[17:], BASE + log(*FLOAT, first=9)])
def test_corrupt_log_is_left_for_support(data):
    disk = MemoryDevice(data)
    with pytest.raises(CorruptLog):
        Store(disk)
    assert disk.read() == data
