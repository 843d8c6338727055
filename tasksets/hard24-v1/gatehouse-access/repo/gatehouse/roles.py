"""Roles: named sets of permissions."""

from .errors import PolicyError
from .hierarchy import Hierarchy
from .names import covers, pattern


class Roles:
    def __init__(self):
        self._permissions = {}
        self._hierarchy = Hierarchy()

    def define(self, role, permissions=()):
        """Make a role, or replace the permissions that are its own."""
        self._permissions[role] = frozenset(map(pattern, permissions))

    def require(self, role):
        if role not in self._permissions:
            raise PolicyError(f"unknown role: {role}")
        return role

    def include(self, role, other):
        """Give `role` all that `other` has."""
        self._hierarchy.link(self.require(role), self.require(other))

    def exclude(self, role, other):
        """Undo `include`."""
        self._hierarchy.unlink(self.require(role), self.require(other))

    def permissions(self, role):
        """The role's own permissions and those of the roles it includes, sorted."""
        included = self._hierarchy.above(self.require(role))
        return sorted({permission for other in included for permission in self._permissions[other]})

    def has(self, role, permission):
        return any(covers(held, permission) for held in self.permissions(role))
