"""`requirements` and `image` in taskset.toml, with wheels that the tests build and no index."""

import io
import os
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.errors import InputError, SandboxError
from harness.sandbox import Runtime, SandboxSpec, sandbox
from harness.sandbox.runtime import PYTHON, environment
from harness.tree import Tree
from sealer.source import SetSettings, TaskSet
from sealer.validate import sandbox_for, validate
from sealer.vault.local import LocalVault
from sealer.vault.seal import Seal
from tests.support import HIDDEN, toy

pytestmark = pytest.mark.slow

USES_IT = {
    "hidden": {"tests/test_hidden.py": f"import fs_outer\n\nassert fs_outer.SIGN == 1\n{HIDDEN}"},
    "fixes": {"reference": {"calc.py": "from fs_outer import SIGN\n\nadd = lambda a, b: a + SIGN * b\n"}},
}


def wheel(folder, name, version, code="", requires=()):
    info = f"{name}-{version}.dist-info"
    head = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    files = {
        f"{name}/__init__.py": code,
        f"{info}/METADATA": head + "".join(f"Requires-Dist: {line}\n" for line in requires),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in (*files, f"{info}/RECORD"))
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)


def sdist(folder, name, marker):
    """Building it, which needs nothing from an index, makes the file `marker`."""
    files = {
        "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
        "backend.py": f"open({str(marker)!r}, 'w').close()\n",
    }
    with tarfile.open(path := folder / f"{name}-1.0.tar.gz", "w:gz") as archive:
        for member, text in files.items():
            entry = tarfile.TarInfo(f"{name}-1.0/{member}")
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return path


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    folder = tmp_path / "wheels"
    folder.mkdir()
    wheel(folder, "fs_inner", "1.0", "SIGN = -1\n")
    wheel(folder, "fs_inner", "1.2", "SIGN = 1\n")
    wheel(folder, "fs_outer", "2.0", "from fs_inner import SIGN\n", ["fs_inner>=1"])
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    return folder


def test_a_task_with_a_requirement_is_valid_with_it_and_not_without(wheels, kind):
    with_it = sandbox_for(SetSettings(name="toy", requirements=("fs_outer",)), kind)
    assert validate(with_it, toy(**USES_IT)).problems == ()
    without = validate(sandbox_for(SetSettings(name="toy"), kind), toy(**USES_IT))
    assert "No module named 'fs_outer'" in without.problems[0]


def test_an_agent_can_import_a_requirement_and_cannot_change_it(wheels, kind):
    with sandbox(SandboxSpec(kind=kind, runtime=Runtime.resolve(["fs_outer"]))).open() as box:
        path = box.run(Tree(), "python -c 'import fs_inner; print(fs_inner.__file__)'", 60).output.strip()
        assert path.endswith("site-packages/fs_inner/__init__.py")
        for command in (f"echo 'SIGN = 5' >> {path}", f"rm {path}", f"touch {path}.new"):
            assert box.run(Tree(), command, 60).status != 0
        assert box.run(Tree(), "python -c 'import fs_outer; print(fs_outer.SIGN)'", 60).output == "1\n"


def test_a_seal_records_the_resolved_versions(wheels, tmp_path):
    settings = SetSettings(name="toy", requirements=("fs_outer",))
    sealed = LocalVault(tmp_path / "vault").ask(Seal(taskset=TaskSet(settings=settings, sources=(toy(),))))
    assert sealed.set.runtime.requirements == ("fs_inner==1.2", "fs_outer==2.0")


def test_requirements_are_installed_once_however_many_ask(wheels):
    wheel(wheels, "fs_cached", "3.0")
    with ThreadPoolExecutor(4) as pool:
        (runtime,) = set(pool.map(Runtime.resolve, [["fs_cached"]] * 4))
    for path in wheels.iterdir():
        path.unlink()
    assert Runtime.resolve(["fs_cached"]) == runtime
    assert environment(runtime.requirements).samefile(environment(["fs_cached"]))


def test_another_machine_installs_the_recorded_versions_and_not_newer_ones(wheels, tmp_path, monkeypatch):
    runtime = Runtime.resolve(["fs_outer"])
    wheel(wheels, "fs_inner", "9.0")
    monkeypatch.setenv("FIXSEAL_HOME", str(tmp_path / "another"))
    assert [path.name for path in environment(runtime.requirements).rglob("fs_inner-*")] == [
        "fs_inner-1.2.dist-info"
    ]


def test_a_required_version_of_one_of_pytests_own_packages_is_recorded_and_used(wheels):
    wheel(wheels, "pygments", "99.0")
    runtime = Runtime.resolve(["pygments==99.0"])
    assert runtime.requirements == ("pygments==99.0",)
    assert [p.name for p in environment(runtime.requirements).rglob("[Pp]ygments-*")] == [
        "pygments-99.0.dist-info"
    ]
    assert not list(environment(()).rglob("pygments-99*"))


@pytest.mark.parametrize("name", ["pytest", "pluggy"])
def test_a_requirement_that_would_break_the_grader_is_refused(wheels, name):
    wheel(wheels, name, "0.1")
    with pytest.raises(InputError, match=rf"Cannot install {name}==0.1 from wheels beside pytest=="):
        Runtime.resolve([f"{name}==0.1"])


@pytest.mark.parametrize("asked", ["fs_source", "fs_needs_source"])
def test_a_source_distribution_is_refused_and_never_built(wheels, tmp_path, asked):
    archive = sdist(wheels, "fs_source", tmp_path / "built")
    wheel(wheels, "fs_needs_source", "1.0", requires=[f"fs_source @ {archive.as_uri()}"])
    with pytest.raises(InputError, match=f"Cannot install {asked} from wheels"):
        Runtime.resolve([asked])
    assert not (tmp_path / "built").exists()


@pytest.mark.parametrize("line", ["./here", "x @ file:///x", "-e .", "x-1.0.tar.gz", "--no-binary=x", ""])
def test_only_a_package_name_is_a_requirement(line):
    with pytest.raises(ValueError, match="requirements"):
        SetSettings(name="toy", requirements=(line,))


def test_another_base_image_offers_its_programs_to_the_tests(docker):
    from docker import from_env

    base = os.environ.get("FIXSEAL_BASE_IMAGE") or f"python:{PYTHON}-slim"
    recipe = f"FROM {base}\nRUN echo 'echo 5' > /usr/bin/five && chmod 755 /usr/bin/five\n"
    client = from_env()
    client.images.build(
        fileobj=io.BytesIO(recipe.encode()), tag="fixseal-test:five", network_mode="none", rm=True
    )
    client.close()
    test = "import os\nfrom calc import add\n\n\ndef test_five():\n"
    task = toy(hidden={"tests/test_five.py": f"{test}    assert add(2, 3) == int(os.popen('five').read())\n"})
    spec = sandbox_for(SetSettings(name="toy", image="fixseal-test:five"))
    assert (spec.kind, validate(spec, task).problems) == ("docker", ())
    assert "test_five" in validate(sandbox_for(SetSettings(name="toy"), "docker"), task).problems[0]


def test_bubblewrap_is_refused_for_a_set_that_names_an_image():
    with pytest.raises(SandboxError, match="only Docker can run"):
        sandbox_for(SetSettings(name="toy", image="some:image"), "bubblewrap")
