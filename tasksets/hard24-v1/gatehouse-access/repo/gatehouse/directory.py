"""Users and groups."""

from .hierarchy import Hierarchy
from .names import GROUP, USER, subject


class Directory:
    """Groups and users go by their bare names; a member is `user:NAME` or `group:NAME`."""

    def __init__(self):
        self._hierarchy = Hierarchy()

    def add(self, group, member):
        self._hierarchy.link(subject(member), subject(GROUP + group))

    def remove(self, group, member):
        self._hierarchy.unlink(subject(member), subject(GROUP + group))

    def members(self, group):
        """The direct members, sorted."""
        return sorted(self._hierarchy.children(GROUP + group))

    def sync(self, group, members):
        """Make `members` the direct members of a group. Returns those added and those removed."""
        wanted = set(map(subject, members))
        present = set(self.members(group))
        added, removed = sorted(wanted - present), sorted(present - wanted)
        for member in removed:
            self.remove(group, member)
        for member in added:
            self.add(group, member)
        return added, removed

    def users(self):
        """The users who are in some group."""
        return {node.removeprefix(USER) for node in self._hierarchy.linked() if node.startswith(USER)}

    def identities(self, user):
        """The subjects that a user acts as, each with its distance: 0 for the user, 1 for a direct group."""
        return self._hierarchy.above(subject(USER + user))
