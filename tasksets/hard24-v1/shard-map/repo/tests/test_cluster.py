import pytest

from shardmap import SLOTS, Cluster, MapError, ShardMap, balance, dumps, loads, plan

NODES = {"alpha": 1, "beta": 1, "gamma": 1}
KEYS = [f"user:{n}" for n in range(300)]


@pytest.fixture
def cluster():
    cluster = Cluster(ShardMap(NODES))
    for key in KEYS:
        cluster.put(key, key)
    return cluster


def test_tags_keep_keys_together():
    assert len({ShardMap(NODES).locate(f"{{cart:7}}:{n}") for n in range(20)}) == 1


def test_joining_order_does_not_matter():
    nodes = {f"cache-{n}": 2 for n in range(10)}
    assert balance.shares(ShardMap(nodes)) == balance.shares(ShardMap(dict(reversed(nodes.items()))))
    assert sum(balance.shares(ShardMap(nodes)).values()) == SLOTS


def test_adding_a_node(cluster):
    assert cluster.add_node("omega") == len(cluster.stores["omega"]) > 0
    assert [cluster.get(key) for key in KEYS] == KEYS


def test_draining_a_node(cluster):
    cluster.remove_node("beta")
    assert [cluster.get(key) for key in KEYS] == KEYS
    assert cluster.audit() == []


def test_plan_without_a_change():
    assert plan(ShardMap(NODES), ShardMap(NODES)) == []


def test_publishing():
    published = loads(dumps(ShardMap(NODES).with_weight("beta", 3)))
    assert (published.version, published.weights) == (2, {**NODES, "beta": 3})


def test_last_node_stays():
    with pytest.raises(MapError):
        ShardMap({"alpha": 1}).without_node("alpha")
