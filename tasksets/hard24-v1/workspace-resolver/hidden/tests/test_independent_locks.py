from itertools import permutations

import pytest

from pinner import Index, Solver, Unsatisfiable, lock_workspace


def published(releases):
    index = Index()
    for release, requires in releases.items():
        index.publish(*release.split(), requires)
    return index


BASE = {
    "codec 1.0": [],
    "codec 2.0": [],
    "codec 3.0": [],
    "client 1.0": ["codec>=1"],
    "client 2.0": ["codec>=2"],
    "audit 1.0": ["codec!=3.0"],
}
PROJECTS = {
    "batch": (["client", "codec<2"], {"client": "1.0", "codec": "1.0"}),
    "web": (["client"], {"client": "2.0", "codec": "3.0"}),
    "admin": (["client", "audit"], {"audit": "1.0", "client": "2.0", "codec": "2.0"}),
}


@pytest.mark.parametrize("order", list(permutations(PROJECTS)), ids="-".join)
def test_workspace_order_does_not_matter(order):
    locks = lock_workspace(published(BASE), {name: PROJECTS[name][0] for name in order})
    assert locks == {name: pins for name, (_, pins) in PROJECTS.items()}


def test_one_index_all_day():
    index = published(BASE)
    for name in ["admin", "web", "batch", "web", "admin"]:
        requirements, pins = PROJECTS[name]
        assert lock_workspace(index, {name: requirements}) == {name: pins}
    assert index.requirements("client", "2.0") == ["codec>=2"]
    assert index.requirements("audit", "1.0") == ["codec!=3.0"]


def test_solver_is_reusable_after_a_failure():
    solver = Solver(published(BASE))
    with pytest.raises(Unsatisfiable):
        solver.solve(["client>=2", "codec<2"])
    assert solver.solve(["client>=2"]) == {"client": "2.0", "codec": "3.0"}


def test_release_that_clashed_with_an_abandoned_choice():
    index = published({**BASE, "app 2.0": ["codec<2"], "app 1.0": ["codec"]})
    assert Solver(index).solve(["app", "client>=2"]) == {"app": "1.0", "client": "2.0", "codec": "3.0"}


@pytest.mark.parametrize("first, second", [("app", "codec>=2"), ("codec>=2", "app")])
def test_exclusion_of_an_abandoned_choice(first, second):
    index = published({**BASE, "app 2.0": ["codec!=3.0", "missing"], "app 1.0": ["codec"]})
    assert Solver(index).solve([first, second]) == {"app": "1.0", "codec": "3.0"}


def test_exclusions_and_bounds_add_up():
    solver = Solver(published(BASE))
    assert solver.solve(["codec!=2.0", "audit"]) == {"audit": "1.0", "codec": "1.0"}
    assert solver.solve(["codec!=3.0", "audit"]) == {"audit": "1.0", "codec": "2.0"}
    assert solver.solve(["codec<=3", "codec<3"]) == {"codec": "2.0"}
    with pytest.raises(Unsatisfiable):
        solver.solve(["codec!=2.0", "audit", "client>=2"])


def test_earlier_packages_get_the_newer_version():
    solver = Solver(published({**BASE, "app 2.0": ["codec<2"], "app 1.0": []}))
    assert solver.solve(["app", "codec"]) == {"app": "2.0", "codec": "1.0"}
    assert solver.solve(["codec", "app"]) == {"app": "1.0", "codec": "3.0"}


def test_publishing_and_yanking_between_locks():
    index = published({**BASE, "client 3.0": ["codec>=4"]})
    solver = Solver(index)
    assert solver.solve(["client"])["client"] == "2.0"
    index.publish("codec", "4.0")
    assert solver.solve(["client"]) == {"client": "3.0", "codec": "4.0"}
    index.yank("codec", "4.0")
    assert solver.solve(["client"]) == {"client": "2.0", "codec": "3.0"}


def test_cycle():
    index = published({"a 1": ["b"], "a 2": ["b"], "b 1": ["a<2"]})
    assert Solver(index).solve(["a"]) == {"a": "1", "b": "1"}


def test_nothing_and_the_impossible():
    solver = Solver(published(BASE))
    assert solver.solve([]) == {}
    for requirements in (["missing"], ["codec>3"], ["codec<2", "codec>=2"]):
        with pytest.raises(Unsatisfiable):
            solver.solve(requirements)
