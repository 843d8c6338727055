"""Deriving a set from others, in folders and inside a vault."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import CheckError, InputError
from sealer.authoring.derive import combine, halves, pick, to_folder, to_vault
from sealer.source import SetSettings, TaskSet, load_set
from sealer.vault import local_vault
from tests.support import FIXED, toy, write_set


def group(*sources, name="toy", **settings):
    return TaskSet(settings=SetSettings(name=name, **settings), sources=sources)


def ids(sources):
    return sorted(source.id for source in sources)


@given(st.lists(st.sampled_from("abc"), min_size=2, max_size=20), st.integers())
def test_halves_are_disjoint_balanced_in_every_family_and_the_same_in_any_order(families, seed):
    sources = [toy(f"t{number}", family=family) for number, family in enumerate(families)]
    tune, holdout = halves(sources)
    assert ids(tune + holdout) == ids(sources)
    assert abs(len(tune) - len(holdout)) <= 1
    for family in "abc":
        counts = [sum(source.settings.family == family for source in half) for half in (tune, holdout)]
        assert abs(counts[0] - counts[1]) <= 1
    random.Random(seed).shuffle(sources)
    assert ids(halves(sources)[0]) == ids(tune)


def test_a_derived_folder_holds_the_same_tasks_and_all_their_requirements(tmp_path):
    other = write_set(tmp_path / "other", toy("c"), toy("d"), requirements=("attrs",))
    combined = combine(group(toy("a"), toy("b")), ["b"], [pick(f"{other}:c", None, unseal=False)])
    to_folder(combined, tmp_path / "new")
    made = load_set(tmp_path / "new")
    assert [source.digest for source in made.sources] == [toy("a").digest, toy("c").digest]
    assert (made.settings.name, made.settings.requirements) == ("new", ("attrs",))


def test_a_dropped_task_can_be_replaced_under_its_id():
    better = toy("a", issue="Better.")
    assert combine(group(toy("a")), ["a"], [group(better)]).sources == (better,)


@pytest.mark.parametrize(
    ("drop", "add", "cause"),
    [
        (["ad"], [], "Did you mean `add`"),
        (["add"], [], "No task is left"),
        ([], [group(toy("ADD"))], "Two different tasks"),
        ([], [group(toy("b"), image="other")], "different images"),
    ],
)
def test_a_mistaken_derivation_is_refused(drop, add, cause):
    with pytest.raises(InputError, match=cause):
        combine(group(toy()), drop, add)


def test_neither_half_is_written_if_one_would_overwrite(tmp_path):
    write_set(tmp_path / "x-holdout")
    with pytest.raises(InputError, match="exists already"):
        to_folder(group(toy("a"), toy("b")), tmp_path / "x", split=True)
    assert [path.name for path in tmp_path.iterdir()] == ["x-holdout"]


def test_a_fix_that_does_not_apply_is_not_silently_lost(tmp_path):
    (write_set(tmp_path / "toys") / "add/fixes/wrong-x.patch").write_text("not a patch\n")
    with pytest.raises(InputError, match="`wrong-x` does not apply"):
        to_folder(load_set(tmp_path / "toys"), tmp_path / "new")


def test_a_sealed_set_is_split_inside_its_vault_and_leaves_it_only_on_request(workdir):
    to_vault(group(toy("a"), toy("b")), "pool")
    made = to_vault(pick("pool", None, unseal=True), "pool", split=True)
    assert [part.set for part in made] == ["pool-tune@1", "pool-holdout@1"]
    sets = local_vault().store.sets()
    assert sorted([*sets.get("pool-tune").tasks, *sets.get("pool-holdout").tasks]) == ["a", "b"]
    assert not list(workdir.iterdir())
    for name in ("pool", "pool@1:a"):
        with pytest.raises(InputError, match="is sealed"):
            pick(name, None, unseal=False)


def test_an_invalid_task_is_not_derived_into_a_vault(workdir):
    with pytest.raises(CheckError, match="not valid"):
        to_vault(group(toy(fixes={"wrong-abs": {"calc.py": FIXED}})), "pool")
    assert local_vault().store.sets().sets == ()
