import pytest

from tally import ResolutionError, Rule, Store, ingest


@pytest.fixture
def store():
    store = Store(keep_minutes=3600)
    refused = ingest(store, """
        latency{host=a} 8 10
        latency{host=a} 40 70
        latency{host=a} nonsense 70
        latency{host=b} 300 70
        latency{host=b} 900 3700
    """)
    assert refused == [4]
    return store


def test_label_filter(store):
    one = store.window("latency", 0, 3600, host="a")
    assert (one.count, one.mean, one.low, one.high) == (2, 24, 8, 40)


def test_quantiles(store):
    fleet = store.window("latency", 0, 7200)
    assert [fleet.quantile(q) for q in (0, 0.5, 0.75, 1)] == [10, 50, 500, 900]


def test_empty_window(store):
    assert store.window("latency", 600, 660).quantile(0.5) is None


def test_steps(store):
    assert [step.count for step in store.steps("latency", 0, 180, 60)] == [1, 2, 0]


def test_roll_up_and_a_late_point(store):
    assert store.roll_up(3600) == 2
    assert store.roll_up(3660) == 0
    store.record("latency", 2, 130, host="a")
    assert store.window("latency", 0, 3600, host="a").total == 50


def test_old_minutes_are_dropped(store):
    store.roll_up(7200)
    assert store.window("latency", 0, 3600).count == 3
    with pytest.raises(ResolutionError):
        store.window("latency", 0, 60)


def test_alert(store):
    assert Rule("latency", "host", 0.5, 100).firing(store, 200) == ["b"]
