import hashlib
import itertools
import json

import pytest

from shardmap import Cluster, MapError, ShardMap, dumps, loads, plan

SLOTS = 16384
THREE = {"cache-2": 1, "cache-6": 1, "cache-9": 1}
HEAVY = {"cache-1": 16, "cache-2": 16, "cache-3": 16, "cache-4": 16}
KEYS = [f"user:{n}" for n in range(2000)]


def slot(text):
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4], "big") % SLOTS


def placement(weights):
    """The owner of every slot, as the README defines it."""
    holders = {}
    for name in sorted(weights):
        for number in range(32 * weights[name]):
            holders.setdefault(slot(f"{name}#{number}"), name)
    owners, owner = [], holders[min(holders)]
    for number in reversed(range(SLOTS)):
        owner = holders.get(number, owner)
        owners.append(owner)
    return owners[::-1]


def misplaced(shard_map, weights):
    return [n for n, owner in enumerate(placement(weights)) if shard_map.owner(n) != owner][:5]


def expected_moves(old, new):
    moves, first = [], 0
    for (source, target), run in itertools.groupby(zip(placement(old), placement(new))):
        size = len(list(run))
        if source != target:
            moves.append((first, first + size - 1, source, target))
        first += size
    return moves


def planned(old, new):
    return [(move.first, move.last, move.source, move.target) for move in plan(old, new)]


def without(weights, *names):
    return {name: weight for name, weight in weights.items() if name not in names}


CHANGES = [
    (THREE, "remove_node", ("cache-6",), without(THREE, "cache-6")),
    (without(THREE, "cache-6"), "add_node", ("cache-6",), THREE),
    (HEAVY, "remove_node", ("cache-1",), without(HEAVY, "cache-1")),
    (HEAVY, "remove_node", ("cache-4",), without(HEAVY, "cache-4")),
    (HEAVY, "set_weight", ("cache-2", 2), {**HEAVY, "cache-2": 2}),
    ({**HEAVY, "cache-2": 2}, "set_weight", ("cache-2", 16), HEAVY),
]


@pytest.mark.parametrize("before, action, arguments, after", CHANGES)
def test_change_loses_no_key(before, action, arguments, after):
    cluster = Cluster(ShardMap(before))
    for key in KEYS:
        cluster.put(key, key)
    original = cluster.map
    moved = getattr(cluster, action)(*arguments)
    old, new = placement(before), placement(after)
    assert moved == sum(old[slot(key)] != new[slot(key)] for key in KEYS)
    assert [key for key in KEYS if key not in cluster.stores[new[slot(key)]]] == []
    assert misplaced(cluster.map, after) == []
    assert planned(original, cluster.map) == expected_moves(before, after)
    cluster.map = loads(dumps(cluster.map))
    assert [key for key in KEYS if cluster.get(key) != key] == []


def test_several_changes_in_a_row():
    shard_map = ShardMap(HEAVY).without_node("cache-2").without_node("cache-1")
    assert misplaced(shard_map, without(HEAVY, "cache-1", "cache-2")) == []
    shard_map = shard_map.with_node("cache-2", 5).with_weight("cache-3", 1).without_node("cache-2")
    assert misplaced(shard_map, {"cache-3": 1, "cache-4": 16}) == []


def test_two_successors_of_one_map():
    base = ShardMap(without(HEAVY, "cache-2"))
    base.with_node("cache-2", 16)
    base.without_node("cache-3")
    assert misplaced(base.without_node("cache-1"), without(HEAVY, "cache-1", "cache-2")) == []


def test_plan_between_published_maps():
    other = {"cache-0": 9, "cache-2": 16, "cache-3": 4}
    assert planned(ShardMap(HEAVY), ShardMap(other)) == expected_moves(HEAVY, other)


@pytest.mark.constraint
@pytest.mark.parametrize("weights", [THREE, HEAVY, dict(reversed(HEAVY.items()))])
def test_placement_is_that_of_the_other_services(weights):
    assert misplaced(ShardMap(weights), weights) == []


@pytest.mark.constraint
def test_published_document():
    document = json.loads(dumps(ShardMap(THREE).without_node("cache-6")))
    assert document == {"format": 1, "version": 2, "nodes": without(THREE, "cache-6")}


@pytest.mark.constraint
def test_old_versions_do_not_change():
    base = ShardMap(HEAVY)
    base.without_node("cache-1")
    base.with_node("cache-0", 16)
    with pytest.raises(MapError):
        base.with_weight("cache-2", 0)
    with pytest.raises(MapError):
        base.without_node("cache-9")
    assert (base.version, base.weights) == (1, HEAVY)
    assert misplaced(base, HEAVY) == []
