"""Answer requests."""

from typing import NamedTuple

from . import names
from .directory import Directory
from .grants import Grant, Grants
from .roles import Roles


class Decision(NamedTuple):
    """`grant` is None where no grant applies."""

    allowed: bool
    grant: Grant | None


class Policy:
    def __init__(self):
        self.directory = Directory()
        self.roles = Roles()
        self.grants = Grants(self.roles)

    def check(self, user, permission, resource):
        """Whether the user may do this here."""
        return self.explain(user, permission, resource).allowed

    def explain(self, user, permission, resource):
        """The answer, and the grant that decides it."""
        distances = self.directory.identities(user)
        for scope in names.enclosing(names.scope(resource)):
            applicable = [
                grant
                for grant in self.grants.at(scope)
                if grant.subject in distances and self.roles.has(grant.role, permission)
            ]
            if applicable:
                grant = min(applicable, key=lambda grant: (distances[grant.subject], grant.allows))
                return Decision(grant.allows, grant)
        return Decision(False, None)
