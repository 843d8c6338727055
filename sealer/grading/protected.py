"""Which paths of a task belong to its tests, and are therefore restored before grading."""

import re
from posixpath import basename, dirname

from harness.syntax import parse_python
from harness.tree import Tree, parents
from sealer.grading.instrument import imported
from sealer.source import Source

_TEST_FOLDER = re.compile(r"(.*[_-])?tests?|tests?[_-].*|specs?", re.IGNORECASE)
_TEST_WORD = re.compile(
    r"(^|[/_.-])(tests?(ing|data|utils?|helpers?|lib|support|cases)?|fixtures?|golden|expected|snapshots?)([/_.-]|$)",
    re.IGNORECASE,
)
_JUDGES = re.compile(rb"^\s*(import|from) (pytest|unittest)\b", re.MULTILINE)
_ASSERTS = re.compile(rb"^\s*(assert\b|raise AssertionError)", re.MULTILINE)
_CHECKER = re.compile(rb"^def _?(assert|check|expect|verify)", re.MULTILINE)
_DATA = re.compile(r"(?!(.*/)?requirements).*\.(jsonl?|[ct]sv|txt|ya?ml|xml|out|dat)", re.IGNORECASE)


def protected(source: Source, files: tuple[str, ...]) -> frozenset[str]:
    """Files and folders. `files` are those in which pytest found tests."""
    tree = source.repo.changed(source.hidden)
    tests = {*files, *(path for path in tree if basename(path) == "conftest.py")}
    code = [p for p, file in tree.items() if p.endswith(".py") and p not in tests and file.data.strip()]
    holds_code = {folder for path in code for folder in parents(path)}
    folders = {
        folder
        for path in files
        for folder in parents(path)
        if _TEST_FOLDER.fullmatch(basename(folder)) or (folder == dirname(path) and folder not in holds_code)
    }
    # `ab_test/` may be the product, and so may a folder of scripts. A right fix that edits one settles it.
    fixed = {path for name, fix in source.fixes.items() if not name.startswith("wrong-") for path in fix}
    product = {folder for path in fixed - tests for folder in parents(path)}
    folders -= {folder for folder in product if basename(folder).lower() not in ("test", "tests")}
    found = tests | folders | set(source.hidden)
    sure = {path for path in tree if path in found or not found.isdisjoint(parents(path))}
    return frozenset(found | _strays(source, tree, sure))


def _strays(source: Source, tree: Tree, sure: set[str]) -> set[str]:
    """Helpers and data that lie among the product's files.

    Restoring a file of the product would undo a correct fix. So a stray is used by the tests, is
    unknown to the product and to the issue, and is touched by none of the task's fixes.
    """
    touched = {path for changes in source.fixes.values() for path in changes}
    in_issue = {word.rstrip(".") for word in re.findall(r"[\w.-]+", source.issue)}
    free = {path for path in set(tree) - sure - touched if basename(path) not in in_issue}
    python = {path for path in tree if path.endswith(".py")}
    helpers = {path for path in free & python if _looks_like_helper(path, tree[path].data)}
    versions = [tree, *map(source.fixed, source.fixes)]
    while helpers:
        by_tests = _imports([tree], python & sure | helpers)
        by_product = _imports(versions, (python | touched) - sure - helpers)
        kept = {path for path in helpers if basename(path)[:-3] in by_tests - by_product}
        if kept == helpers:
            break
        helpers = kept
    tests = _text([tree], python & sure | helpers)
    product = _text(versions, (python | touched) - sure - helpers)
    candidates = [path for path in free - python if _DATA.fullmatch(path) or _TEST_WORD.search(path)]
    data = {path for path in candidates if _names(tests, path) and not _names(product, path)}
    linked = {tree.resolve(path) or "" for path in sure if tree[path].mode == "link"}
    return (
        helpers | data | {path for path in linked & free if not _names(product, path) and path not in python}
    )


def _looks_like_helper(path: str, data: bytes) -> bool:
    return bool(
        _TEST_WORD.search(path) or _JUDGES.search(data) or (_ASSERTS.search(data) and _CHECKER.search(data))
    )


def _imports(trees: list[Tree], paths: set[str]) -> set[str]:
    """Every part of every dotted name that these files import."""
    files = {tree[path] for tree in trees for path in paths if path in tree and path.endswith(".py")}
    modules = filter(None, map(parse_python, files))
    return {part for module in modules for name in imported(module)[0] for part in name.split(".")}


def _text(trees: list[Tree], paths: set[str]) -> str:
    files = {tree[path] for tree in trees for path in paths if path in tree}
    return "\n".join(file.data.decode(errors="replace") for file in files)


def _names(text: str, path: str) -> bool:
    """Whether code names a file, or quotes the name of its folder."""
    folder = re.escape(basename(dirname(path)))
    return basename(path) in text or bool(folder and re.search(f"""["'/]{folder}["'/]""", text))
