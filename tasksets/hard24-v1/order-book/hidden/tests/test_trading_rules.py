import pytest

from venue import Engine, depth

EVERY_TIF = pytest.mark.parametrize("tif", ["GTC", "IOC", "FOK"])


def offers(*rows):
    engine = Engine()
    for order_id, account, quantity, price, peak in rows:
        engine.submit(order_id, account, "sell", quantity, price=price, peak=peak)
    return engine


def buy(engine, quantity, price, tif, order_id="b"):
    report = engine.submit(order_id, "south", "buy", quantity, price=price, tif=tif)
    return report.status, [(t.maker, t.price, t.quantity) for t in report.trades]


@EVERY_TIF
def test_one_iceberg(tif):
    engine = offers(("ice", "north", 500, 101, 100))
    assert buy(engine, 250, 101, tif) == ("filled", [("ice", 101, 100), ("ice", 101, 100), ("ice", 101, 50)])
    assert depth(engine, "sell") == [(101, 50)]
    assert engine.open_quantity("ice") == 250


@EVERY_TIF
def test_reserve_trades_before_a_worse_price(tif):
    engine = offers(("ice", "north", 25, 101, 10), ("far", "east", 50, 102, None))
    assert buy(engine, 30, 102, tif) == (
        "filled",
        [("ice", 101, 10), ("ice", 101, 10), ("ice", 101, 5), ("far", 102, 5)],
    )


@pytest.mark.parametrize("tif", ["IOC", "FOK"])
def test_market_sell_into_iceberg_bids(tif):
    engine = Engine()
    engine.submit("low", "east", "buy", 40, price=98)
    engine.submit("ice", "north", "buy", 20, price=99, peak=10)
    report = engine.submit("s", "south", "sell", 25, tif=tif)
    assert [(t.price, t.quantity) for t in report.trades] == [(99, 10), (99, 10), (98, 5)]


@EVERY_TIF
def test_icebergs_take_turns(tif):
    engine = offers(("a", "north", 25, 101, 10), ("b2", "east", 8, 101, 4), ("c", "west", 3, 101, None))
    status, fills = buy(engine, 36, 101, tif)
    assert status == "filled"
    assert [(m, q) for m, _, q in fills] == [("a", 10), ("b2", 4), ("c", 3), ("a", 10), ("b2", 4), ("a", 5)]
    assert depth(engine, "sell") == []


def test_one_lot_too_many_changes_nothing():
    engine = offers(("a", "north", 25, 101, 10), ("c", "west", 3, 101, None), ("far", "east", 9, 102, None))
    assert buy(engine, 29, 101, "FOK") == ("killed", [])
    assert depth(engine, "sell") == [(101, 13), (102, 9)]
    assert engine.tape.trades == []
    assert buy(engine, 11, 101, "IOC", "next") == ("filled", [("a", 101, 10), ("c", 101, 1)])


@pytest.mark.parametrize("tif, status, bids", [("IOC", "cancelled", []), ("GTC", "resting", [(101, 5)])])
def test_remainder_after_the_whole_iceberg(tif, status, bids):
    engine = offers(("ice", "north", 15, 101, 10))
    assert buy(engine, 20, 101, tif) == (status, [("ice", 101, 10), ("ice", 101, 5)])
    assert depth(engine, "buy") == bids


def own_order_behind():
    return offers(
        ("near", "west", 12, 100, 5),
        ("ice", "north", 100, 101, 10),
        ("own", "south", 7, 101, None),
        ("late", "east", 50, 101, None),
        ("far", "east", 50, 102, None),
    )


def test_next_slice_queues_behind_the_takers_own_order():
    engine = own_order_behind()
    assert buy(engine, 23, 102, "FOK") == ("killed", [])
    assert depth(engine, "sell") == [(100, 5), (101, 67), (102, 50)]
    assert engine.open_quantity("ice") == 100


@EVERY_TIF
def test_everything_ahead_of_the_own_order_is_available(tif):
    assert buy(own_order_behind(), 22, 102, tif) == (
        "filled",
        [("near", 100, 5), ("near", 100, 5), ("near", 100, 2), ("ice", 101, 10)],
    )


@pytest.mark.parametrize("tif", ["GTC", "IOC"])
def test_own_order_cancels_the_remainder(tif):
    engine = own_order_behind()
    status, fills = buy(engine, 40, 102, tif)
    assert (status, sum(q for _, _, q in fills)) == ("cancelled", 22)
    assert (engine.open_quantity("own"), depth(engine, "buy")) == (7, [])


@EVERY_TIF
def test_own_order_at_a_worse_price_is_not_reached(tif):
    engine = offers(("ice", "north", 20, 101, 10), ("own", "south", 5, 102, None))
    assert buy(engine, 20, 102, tif) == ("filled", [("ice", 101, 10), ("ice", 101, 10)])


def test_partly_traded_and_reduced_iceberg():
    engine = offers(("ice", "north", 50, 101, 10))
    buy(engine, 4, 101, "IOC", "first")
    engine.reduce("ice", 19)
    assert buy(engine, 20, 101, "FOK", "second") == ("killed", [])
    assert buy(engine, 19, 101, "FOK") == ("filled", [("ice", 101, 6), ("ice", 101, 10), ("ice", 101, 3)])


def test_empty_book():
    assert buy(Engine(), 1, 101, "FOK") == ("killed", [])
