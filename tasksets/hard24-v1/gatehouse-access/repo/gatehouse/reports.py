"""Listings for access reviews."""

from .names import GROUP, USER


def users(policy):
    """Every user who is in a group or has a grant, sorted."""
    granted = {grant.subject.removeprefix(USER) for grant in policy.grants if grant.subject.startswith(USER)}
    return sorted(policy.directory.users() | granted)


def who_can(policy, permission, resource):
    """The users who may do this here, sorted."""
    return [user for user in users(policy) if policy.check(user, permission, resource)]


def groups_of(policy, user):
    """A user's groups, as (name, distance), the nearest first and then by name."""
    found = [
        (subject.removeprefix(GROUP), distance)
        for subject, distance in policy.directory.identities(user).items()
        if subject.startswith(GROUP)
    ]
    return sorted(found, key=lambda pair: pair[::-1])


def idle_grants(policy):
    """The grants that reach no user, as text."""
    reached = {subject for user in users(policy) for subject in policy.directory.identities(user)}
    return [str(grant) for grant in policy.grants if grant.subject not in reached]
