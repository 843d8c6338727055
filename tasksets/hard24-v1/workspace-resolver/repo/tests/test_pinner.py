import pytest

from pinner import Index, Solver, Unsatisfiable, lock_workspace, lockfile, shared_drift


@pytest.fixture
def index():
    index = Index()
    for version in ("1.0", "1.4", "1.10", "2.0"):
        index.publish("codec", version)
    index.publish("client", "1.0", ["codec~=1.0"])
    index.publish("client", "2.0", ["codec>=2"])
    return index


@pytest.mark.parametrize(
    "requirement, version",
    [("codec", "2.0"), ("Codec<2", "1.10"), ("codec<2,!=1.10", "1.4"), ("codec==1", "1.0"), ("codec~=1.4.0", "1.4")],
)
def test_newest_allowed(index, requirement, version):
    assert Solver(index).solve([requirement]) == {"codec": version}


def test_steps_back_to_an_older_release(index):
    assert Solver(index).solve(["client", "codec<2"]) == {"client": "1.0", "codec": "1.10"}


def test_unsatisfiable(index):
    with pytest.raises(Unsatisfiable):
        Solver(index).solve(["client>=2", "codec<2"])


def test_yanked(index):
    index.yank("codec", "2.0")
    assert Solver(index).solve(["client"]) == {"client": "1.0", "codec": "1.10"}


def test_solver_sees_new_releases(index):
    index.publish("client", "3.0", ["codec>=3"])
    solver = Solver(index)
    assert solver.solve(["client"])["client"] == "2.0"
    index.publish("codec", "3.0")
    assert solver.solve(["client"])["client"] == "3.0"


def test_workspace(index):
    locks = lock_workspace(index, {"web": ["client"], "batch": ["codec<2"]})
    assert shared_drift(locks) == {"codec": ["1.10", "2.0"]}


def test_lockfile():
    pins = {"client": "2.0", "codec": "2.0"}
    assert lockfile.loads(lockfile.dumps(pins)) == pins
    assert lockfile.changes({"codec": "1.10"}, pins) == ["add client 2.0", "upgrade codec 1.10 -> 2.0"]
