"""Write a task in an editor: scaffold it, copy its repo out, and save an edited copy as a fix."""

import re
from pathlib import Path

from harness import patches
from harness.errors import InputError
from harness.files import write_atomic
from harness.records import Record, parse, suggest
from harness.tree import Tree
from sealer.authoring.shelf import FolderShelf, new_folder
from sealer.source import REFERENCE, Source, find, load_set

_CODE = '''def pages(items, size):
    """How many pages hold `items` items, with at most `size` on a page."""
    return {}
'''
_VISIBLE = """from paging import pages


def test_full_pages():
    assert pages(20, 10) == 2
"""
_HIDDEN = """from paging import pages


def test_a_partly_filled_page_counts():
    assert pages(21, 10) == 3
    assert pages(29, 10) == 3


def test_no_items_need_no_page():
    assert pages(0, 10) == 0
"""
_ISSUE = "# The last items are on no page\n\nWith 29 items and 10 to a page, `pages` says 2. I expected 3."


class SavedFix(Record):
    path: Path
    changed: tuple[str, ...]
    left_out: dict[str, str]


def new_task(folder: Path, id: str, family: str = "diagnosis") -> Path:
    """A small valid task, to be edited into a real one."""
    repo = Tree.of({"paging.py": _CODE.format("items // size"), "tests/test_paging.py": _VISIBLE})
    fixes = {REFERENCE: "(items + size - 1) // size", "wrong-round": "round(items / size)"}
    parts = {
        "id": id,
        "settings": {"family": family},
        "issue": _ISSUE,
        "repo": repo,
        "hidden": Tree.of({"tests/test_last_page.py": _HIDDEN}),
        "fixes": {name: dict(Tree.of({"paging.py": _CODE.format(code)})) for name, code in fixes.items()},
    }
    FolderShelf(folder).add(parse(Source, parts, "sealer new"))
    return folder / id


def checkout(taskset: str, task: str, out: Path, fix: str | None = None) -> None:
    """Copy a task's repo into a new folder, with one of its fixes applied if `fix` names one."""
    source = load_set(find(taskset), [task]).sources[0]
    name = fix and _fix_name(fix)
    if name and name in source.unusable:
        raise InputError(f"The fix `{name}` does not apply: {source.unusable[name]}. Start without --fix.")
    if name and name not in source.fixes:
        raise InputError(f"{task} has no fix `{name}`. {suggest(name, source.fixes)}")
    with new_folder(out) as folder:
        (source.fixed(name) if name else source.repo).write(folder)


def save_fix(taskset: str, task: str, name: str, worktree: Path, replace: bool = False) -> SavedFix:
    """Save how `worktree` differs from the task's repo."""
    folder, name = find(taskset), _fix_name(name)
    source = load_set(folder, [task]).sources[0]
    left_out: dict[str, str] = {}
    edited = Tree.read(worktree, left_out)
    changes = source.repo.changes_to(edited)
    if source.repo and not set(source.repo) & set(edited):
        raise InputError(f"{worktree} holds no file of {task}'s repo. `sealer checkout` makes a copy of it.")
    if not changes:
        raise InputError(f"{worktree} is the same as {task}'s repo. Edit it first.")
    fixes = folder / task / "fixes"
    spellings = (f"{name}.patch".lower(), f"{name}.diff".lower())
    earlier = next((path for path in fixes.glob("*") if path.name.lower() in spellings), None)
    if earlier and not replace and source.fixes.get(name) != changes:
        raise InputError(f"{earlier} exists. Add --replace to overwrite it.")
    path = earlier or fixes / f"{name}.patch"
    write_atomic(path, patches.diff(source.repo, edited))
    return SavedFix(path=path, changed=tuple(sorted(changes)), left_out=left_out)


def revised(source: Source, settings: dict[str, object] | None = None, **parts: object) -> Source:
    """A task with other settings or parts. `model_copy` would keep the old task's cached digest."""
    kept = {name: getattr(source, name) for name in Source.model_fields}
    return Source(**kept | parts | {"settings": source.settings.model_copy(update=settings)})


def _fix_name(text: str) -> str:
    named = re.fullmatch(r"(?i)(?:(reference)|(wrong|right)(-[\w .+-]{1,100}?))(?:\.patch|\.diff)?", text)
    if not named:
        raise InputError(f"`{text}` is not a fix's name. Use reference, wrong-NAME or right-NAME.")
    return (named[1] or named[2]).lower() + (named[3] or "")
