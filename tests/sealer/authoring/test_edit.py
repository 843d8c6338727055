"""Scaffolding a task, and making its fixes from edited copies."""

import pytest

from harness.errors import InputError
from harness.tree import File, Tree
from sealer.authoring.edit import checkout, new_task, revised, save_fix
from sealer.authoring.shelf import new_folder
from sealer.source import load_set, load_task
from sealer.validate import sandbox_for, validate
from tests.support import BROKEN, FIXED, toy, write_set


@pytest.fixture
def toys(tmp_path):
    return str(write_set(tmp_path / "toys"))


def test_a_new_task_is_valid_as_it_is_with_no_warning(tmp_path, default_kind):
    new_task(tmp_path / "my sét (1)", "première tâche", "Recovery")
    taskset = load_set(tmp_path / "my sét (1)")
    report = validate(sandbox_for(taskset.settings, default_kind), taskset.source("première tâche"))
    assert (report.problems, report.warnings) == ((), ())
    assert (taskset.settings.name, taskset.sources[0].settings.family) == ("my sét -1-", "recovery")


@pytest.mark.parametrize("typed", [" Recovery ", "recovery.", "\uff52ecovery"])
def test_a_family_is_one_word_however_it_is_typed(tmp_path, typed):
    assert load_task(new_task(tmp_path, "task", typed)).settings.family == "recovery"


@pytest.mark.parametrize("name", ["Hidden", "issue.MD"])
def test_a_part_in_other_letter_case_is_named(tmp_path, name):
    task = new_task(tmp_path, "task")
    (task / name.lower()).rename(task / name)
    with pytest.raises(InputError, match=f"{name}: .* Rename it to {name.lower()}"):
        load_set(tmp_path)


def test_new_leaves_an_existing_set_and_its_tasks_as_they_are(tmp_path):
    folder = write_set(tmp_path / "toys", description="mine")
    before = Tree.read(folder)
    with pytest.raises(InputError, match="exists already"):
        new_task(folder, "add")
    new_task(folder, "other")
    assert {path.split("/")[0] for path in before.changes_to(Tree.read(folder))} == {"other"}


@pytest.mark.parametrize("id", ["../out", "/abs", "a/b", "", ".hidden"])
def test_an_id_that_is_not_a_name_writes_nothing(tmp_path, id):
    with pytest.raises(InputError, match="not a name"):
        new_task(tmp_path / "set", id)
    assert not list(tmp_path.iterdir())


def test_an_edited_copy_comes_back_exactly_as_a_fix(toys, tmp_path):
    checkout(toys, "add", edit := tmp_path / "edit", "Reference.patch")
    assert (edit / "calc.py").read_text() == FIXED
    assert not (edit / "tests/test_hidden.py").exists()
    added = {
        "dönnées b.bin": File(b"\0\xff"),
        "run.sh": File(b"a\r\nb", "exec"),
        "pkg/__init__.py": File(b""),
    }
    wanted = Tree.read(edit).changed(added)
    wanted.write(edit := tmp_path / "more")
    (edit / "__pycache__").mkdir()
    (edit / "__pycache__/calc.pyc").write_text("litter")
    saved = save_fix(toys, "add", "right-more", edit)
    assert load_task(saved.path.parent.parent).fixed("right-more").digest == wanted.digest


def test_a_fix_is_overwritten_only_on_request_and_in_its_own_file(toys, tmp_path):
    fixes = tmp_path / "toys/add/fixes"
    (fixes / "reference.patch").rename(fixes / "Reference.diff")
    checkout(toys, "add", edit := tmp_path / "edit")
    (edit / "calc.py").write_text("add = int.__add__\n")
    with pytest.raises(InputError, match="--replace"):
        save_fix(toys, "add", "reference", edit)
    assert load_task(fixes.parent).fixed()["calc.py"].data == FIXED.encode()
    save_fix(toys, "add", "reference", edit, replace=True)
    assert load_task(fixes.parent).fixed()["calc.py"].data == b"add = int.__add__\n"


@pytest.mark.parametrize(
    ("name", "files", "cause"),
    [
        ("wrong-x", dict(toy().repo), "is the same as"),
        ("wrong-x", {"repo/calc.py": File(BROKEN.encode())}, "holds no file of"),
        ("mine", {"calc.py": File(b"")}, "not a fix's name"),
        ("wrong-../../x", {"calc.py": File(b"")}, "not a fix's name"),
    ],
)
def test_a_mistaken_fix_is_refused(toys, tmp_path, name, files, cause):
    Tree(files).write(tmp_path / "edit")
    with pytest.raises(InputError, match=cause):
        save_fix(toys, "add", name, tmp_path / "edit")


def test_checkout_refuses_an_unknown_fix_and_a_folder_in_use(toys, tmp_path):
    with pytest.raises(InputError, match="Did you mean `wrong-abs`"):
        checkout(toys, "add", tmp_path / "edit", "wrong-ab")
    with pytest.raises(InputError, match="exists already"):
        checkout(toys, "add", tmp_path)


@pytest.mark.parametrize("exists", [False, True])
def test_an_interrupted_folder_leaves_nothing(tmp_path, exists):
    out = tmp_path if exists else tmp_path / "out"
    with pytest.raises(KeyboardInterrupt), new_folder(out) as folder:
        (folder / "half").write_text("")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_revised_task_has_its_own_digest():
    first = toy()
    assert first.digest != revised(first, {"timeout": 5.0}).digest == toy(timeout=5).digest
