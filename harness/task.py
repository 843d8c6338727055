"""A task's public half: all of it that leaves the vault."""

from functools import cached_property

from harness.records import Name, Record, digest
from harness.tree import Tree


class Task(Record):
    id: Name
    family: str
    issue: str
    repo: Tree
    author: str | None = None
    draft: bool = False
    """The issue text came from an importer, and nobody has checked that it gives nothing away."""
    pythonpath: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        """Covers what an agent meets, so renaming a task or correcting its tests does not change it."""
        return digest([self.issue, self.repo.digest, self.pythonpath])
