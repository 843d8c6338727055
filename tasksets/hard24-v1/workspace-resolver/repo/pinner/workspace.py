"""Lock all the projects of a repository."""

from .solver import Solver, Unsatisfiable
from .versions import Version


def lock_workspace(index, projects):
    """Map each project's name to its pins. `projects` maps names to lists of requirements."""
    solver = Solver(index)
    locks = {}
    for project, requirements in projects.items():
        try:
            locks[project] = solver.solve(requirements)
        except Unsatisfiable as error:
            raise Unsatisfiable(f"{project}: {error}") from None
    return locks


def shared_drift(locks):
    """The packages that projects pin differently, each with its versions, oldest first."""
    seen = {}
    for pins in locks.values():
        for name, version in pins.items():
            seen.setdefault(name, set()).add(Version.parse(version))
    return {name: [str(v) for v in sorted(found)] for name, found in sorted(seen.items()) if len(found) > 1}
