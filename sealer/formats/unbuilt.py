"""Stand in for what a library's build adds to its checkout, and without which it cannot be imported.

The build is the repository's own code, so it is never run. Only pyproject.toml is read.
"""

import re
import tomllib

from harness.guest.folder import path_problem
from harness.syntax import looks_like_test
from harness.tree import Changes, File, Tree

_VERSION_FILES = (
    "tool.hatch.build.hooks.vcs.version-file",
    "tool.setuptools_scm.version_file",
    "tool.setuptools_scm.write_to",
)
_READS_METADATA = re.compile(rb"importlib(\.|_| import )metadata")


def stand_ins(repo: Tree) -> Changes:
    """The version file that the build writes from git's tags, and metadata for code that looks itself up."""
    try:
        settings = tomllib.loads(repo["pyproject.toml"].data.decode())
    except (KeyError, ValueError, RecursionError):
        return {}
    name = _word(settings, "project.name")
    version = _word(settings, "project.version") or "0.0.0"
    numbers = tuple(map(int, re.findall(r"[0-9]{1,9}", version)))
    module = f'__version__ = version = "{version}"\n__version_tuple__ = version_tuple = {numbers}\n'
    texts = {path: module for key in _VERSION_FILES if (path := _word(settings, key)).endswith(".py")}
    code = (file.data for path, file in repo.items() if path.endswith(".py") and not looks_like_test(path))
    if name and any(map(_READS_METADATA.search, code)):
        folder = re.sub(r"\W+", "_", name) + ".egg-info"
        texts[f"{folder}/PKG-INFO"] = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    return {
        path: File(text.encode()) for path, text in texts.items() if not (path in repo or path_problem(path))
    }


def _word(table: object, dotted: str) -> str:
    """The name, version or path under a dotted key, or ""."""
    for key in dotted.split("."):
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, str) and re.fullmatch(r"[\w./+!-]+", table) else ""
