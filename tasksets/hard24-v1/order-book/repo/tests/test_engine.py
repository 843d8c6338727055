import pytest

from venue import Engine, Rejected, depth, spread


def fills(report):
    return [(t.maker, t.price, t.quantity) for t in report.trades]


@pytest.fixture
def engine():
    engine = Engine()
    engine.submit("s1", "north", "sell", 30, price=102)
    engine.submit("s2", "east", "sell", 20, price=101)
    engine.submit("s3", "west", "sell", 10, price=101)
    return engine


def test_price_then_time(engine):
    report = engine.submit("b", "south", "buy", 40, price=102)
    assert fills(report) == [("s2", 101, 20), ("s3", 101, 10), ("s1", 102, 10)]
    assert engine.tape.position("south") == 40


def test_remainder_rests(engine):
    assert engine.submit("b", "south", "buy", 40, price=101).status == "resting"
    assert depth(engine, "buy") == [(101, 10)]
    assert spread(engine) == 1


def test_market_order_does_not_rest(engine):
    report = engine.submit("b", "south", "buy", 70, tif="IOC")
    assert (report.status, report.filled) == ("cancelled", 60)


def test_fill_or_kill(engine):
    assert engine.submit("b1", "south", "buy", 31, price=101, tif="FOK").status == "killed"
    assert engine.submit("b2", "south", "buy", 30, price=101, tif="FOK").status == "filled"


def test_self_trade_prevention(engine):
    assert engine.submit("b1", "west", "buy", 25, price=102, tif="FOK").status == "killed"
    report = engine.submit("b2", "west", "buy", 25, price=102)
    assert (report.status, report.filled) == ("cancelled", 20)


def test_reducing_keeps_priority(engine):
    engine.reduce("s2", 5)
    assert fills(engine.submit("b", "south", "buy", 6, price=101)) == [("s2", 101, 5), ("s3", 101, 1)]


def test_cancel(engine):
    assert engine.cancel("s1") == 30
    with pytest.raises(Rejected):
        engine.cancel("s1")


def test_iceberg_goes_to_the_back(engine):
    engine.submit("ice", "north", "sell", 50, price=100, peak=10)
    engine.submit("s4", "east", "sell", 5, price=100)
    assert depth(engine, "sell", 1) == [(100, 15)]
    report = engine.submit("b", "south", "buy", 18, price=100)
    assert fills(report) == [("ice", 100, 10), ("s4", 100, 5), ("ice", 100, 3)]


def test_large_order_does_not_cross_an_iceberg():
    engine = Engine()
    engine.submit("ice", "north", "sell", 25, price=100, peak=10)
    assert engine.submit("b", "south", "buy", 40, price=100).filled == 25
    assert (depth(engine, "buy"), depth(engine, "sell")) == ([(100, 15)], [])
