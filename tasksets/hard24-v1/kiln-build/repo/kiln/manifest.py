"""Read a manifest, and put its rules in build order."""

from dataclasses import dataclass, field

from .actions import ACTIONS
from .errors import BuildError, ManifestError


@dataclass(frozen=True)
class Rule:
    output: str
    action: str
    inputs: tuple
    after: tuple = ()


@dataclass
class Manifest:
    rules: dict = field(default_factory=dict)
    search: list = field(default_factory=list)

    def plan(self, goals):
        """The rules that `goals` need, each after the rules that it depends on."""
        ordered = {}

        def visit(target, trail):
            if target in trail:
                raise BuildError("circular rules: " + " -> ".join([*trail, target]))
            if target in ordered or target not in self.rules:
                return
            rule = self.rules[target]
            for earlier in rule.inputs + rule.after:
                visit(earlier, [*trail, target])
            ordered[target] = rule

        for goal in goals:
            if goal not in self.rules:
                raise BuildError(f"no rule makes {goal}")
            visit(goal, [])
        return list(ordered.values())


def parse(text):
    """Parse a manifest. `#` starts a comment."""
    manifest = Manifest()
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.partition("#")[0].strip()
        if line.startswith("search "):
            manifest.search += line.split()[1:]
        elif line:
            rule = _rule(line, number)
            if rule.output in manifest.rules:
                raise ManifestError(f"line {number}: a second rule for {rule.output}")
            manifest.rules[rule.output] = rule
    return manifest


def _rule(line, number):
    output, colon, rest = line.partition(":")
    recipe, _, after = rest.partition("|")
    words = recipe.split()
    if not colon or len(words) < 2:
        raise ManifestError(f"line {number}: expected OUTPUT: ACTION INPUT...")
    if words[0] not in ACTIONS:
        raise ManifestError(f"line {number}: unknown action {words[0]}")
    return Rule(output.strip(), words[0], tuple(words[1:]), tuple(after.split()))
