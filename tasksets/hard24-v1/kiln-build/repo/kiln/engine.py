"""Decide which rules to run, and run them."""

from .actions import ACTIONS
from .fingerprints import Fingerprints
from .includes import Scanner
from .manifest import parse
from .signature import signature
from .state import State


class Builder:
    """Builds one project, any number of times."""

    def __init__(self, files, manifest, state=None):
        self.files = files
        self.manifest = parse(manifest)
        self.state = state or State()
        self._fingerprints = Fingerprints(files, self.state.fingerprints)
        self._scanner = Scanner(files, self._fingerprints, self.manifest.search, self.state.scans)

    def build(self, *goals):
        """Bring `goals` (by default, everything) up to date. Returns the outputs rebuilt."""
        rebuilt = []
        for rule in self.manifest.plan(goals or self.manifest.rules):
            wanted = signature(rule, self._fingerprints, self._scanner)
            if not self._is_current(rule, wanted):
                self._run(rule, wanted)
                rebuilt.append(rule.output)
        return rebuilt

    def prune(self):
        """Remove the outputs of rules that have left the manifest. Returns their paths."""
        orphans = sorted(set(self.state.targets) - set(self.manifest.rules))
        for path in orphans:
            del self.state.targets[path]
            if self.files.stamp(path) is not None:
                self.files.remove(path)
        return orphans

    def _is_current(self, rule, wanted):
        record = self.state.targets.get(rule.output)
        if record is None or record["signature"] != wanted:
            return False
        return record["output"] == self._fingerprints.of(rule.output)

    def _run(self, rule, wanted):
        text = ACTIONS[rule.action].run(self.files, rule.inputs, self.manifest.search)
        self.files.write(rule.output, text)
        self._fingerprints.written(rule.output, text)
        self.state.targets[rule.output] = {
            "signature": wanted,
            "output": self._fingerprints.of(rule.output),
        }
