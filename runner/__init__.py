"""Experiments. These names are the Python API; each is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harness.agents.function import Repo
    from harness.errors import FixsealError, ProviderError
    from harness.events import Usage
    from runner.results.cache import read
    from runner.results.result import ArmResult, CellResult, Comparison, Result
    from runner.runs.evaluate import dry_run, evaluate, next_batch
    from runner.runs.regrade import regrade
    from runner.runs.resume import resume
    from runner.runs.verify import verify
    from runner.runs.whatif import whatif

_HOMES = {
    "ArmResult": "runner.results.result",
    "CellResult": "runner.results.result",
    "Comparison": "runner.results.result",
    "FixsealError": "harness.errors",
    "ProviderError": "harness.errors",
    "Repo": "harness.agents.function",
    "Result": "runner.results.result",
    "Usage": "harness.events",
    "dry_run": "runner.runs.evaluate",
    "evaluate": "runner.runs.evaluate",
    "next_batch": "runner.runs.evaluate",
    "read": "runner.results.cache",
    "regrade": "runner.runs.regrade",
    "resume": "runner.runs.resume",
    "verify": "runner.runs.verify",
    "whatif": "runner.runs.whatif",
}

__all__ = [
    "ArmResult",
    "CellResult",
    "Comparison",
    "FixsealError",
    "ProviderError",
    "Repo",
    "Result",
    "Usage",
    "dry_run",
    "evaluate",
    "next_batch",
    "read",
    "regrade",
    "resume",
    "verify",
    "whatif",
]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'runner' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
