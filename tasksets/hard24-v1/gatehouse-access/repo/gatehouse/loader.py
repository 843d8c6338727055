"""Read a policy from text. The README describes the format."""

from .errors import PolicyError
from .policy import Policy

_ROLE = "role:"


def load(text):
    """Lines may come in any order, and `#` starts a comment."""
    policy = Policy()
    lines = [(number, line.partition("#")[0].split()) for number, line in enumerate(text.splitlines(), 1)]
    for step in (_declare, _connect):
        for number, words in lines:
            try:
                step(policy, words)
            except PolicyError as error:
                raise PolicyError(f"line {number}: {error}") from None
    return policy


def _declare(policy, words):
    match words:
        case ["role", name, *items]:
            policy.roles.define(_heading(name), [item for item in items if not item.startswith(_ROLE)])


def _connect(policy, words):
    match words:
        case []:
            pass
        case ["role", name, *items]:
            for item in items:
                if item.startswith(_ROLE):
                    policy.roles.include(_heading(name), item.removeprefix(_ROLE))
        case ["group", name, *members]:
            for member in members:
                policy.directory.add(_heading(name), member)
        case ["allow", subject, role, scope]:
            policy.grants.allow(subject, role, scope)
        case ["deny", subject, role, scope]:
            policy.grants.deny(subject, role, scope)
        case _:
            raise PolicyError("expected role, group, allow or deny")


def _heading(word):
    if not word.endswith(":"):
        raise PolicyError(f"expected a colon after {word}")
    return word[:-1]
