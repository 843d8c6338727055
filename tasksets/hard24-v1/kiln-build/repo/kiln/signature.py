"""Reduce all that goes into a target to one string."""

import json

from .actions import ACTIONS
from .errors import BuildError
from .fingerprints import digest


def ingredients(rule, scanner):
    """The rule's inputs, each followed by the files that it pulls in."""
    paths = []
    for source in rule.inputs:
        paths.append(source)
        if ACTIONS[rule.action].follows_includes:
            paths += scanner.includes(source)
    return paths


def signature(rule, fingerprints, scanner):
    """Two runs of a rule with the same signature write the same output."""
    for source in rule.inputs:
        if fingerprints.of(source) is None:
            raise BuildError(f"{rule.output}: missing input {source}")
    contents = [[path, fingerprints.of(path)] for path in ingredients(rule, scanner)]
    return digest(json.dumps([rule.action, rule.inputs, contents]))
