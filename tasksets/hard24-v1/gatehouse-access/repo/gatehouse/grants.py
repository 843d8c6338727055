"""Grants, filed by scope."""

from dataclasses import dataclass

from . import names


@dataclass(frozen=True)
class Grant:
    allows: bool
    subject: str
    role: str
    scope: tuple

    def __str__(self):
        effect = "allow" if self.allows else "deny"
        return f"{effect} {self.subject} {self.role} /{'/'.join(self.scope)}"


class Grants:
    def __init__(self, roles):
        self._roles = roles
        self._by_scope = {}

    def __iter__(self):
        for grants in self._by_scope.values():
            yield from grants

    def allow(self, subject, role, scope):
        return self._add(True, subject, role, scope)

    def deny(self, subject, role, scope):
        return self._add(False, subject, role, scope)

    def revoke(self, grant):
        """Withdraw a grant that `allow` or `deny` returned."""
        if grant in self.at(grant.scope):
            self._by_scope[grant.scope].remove(grant)

    def at(self, scope):
        """The grants made on exactly this scope, oldest first."""
        return list(self._by_scope.get(scope, ()))

    def _add(self, allows, subject, role, scope):
        grant = Grant(allows, names.subject(subject), self._roles.require(role), names.scope(scope))
        if grant not in self.at(grant.scope):
            self._by_scope.setdefault(grant.scope, []).append(grant)
        return grant
