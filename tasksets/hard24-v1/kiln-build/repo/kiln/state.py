"""What one build leaves for the next."""

import json
from dataclasses import asdict, dataclass, field

VERSION = 3


@dataclass
class State:
    """Tables of plain JSON values, each keyed by path."""

    fingerprints: dict = field(default_factory=dict)
    scans: dict = field(default_factory=dict)
    targets: dict = field(default_factory=dict)

    def dumps(self):
        return json.dumps({"version": VERSION, **asdict(self)}, sort_keys=True)

    @classmethod
    def loads(cls, text):
        """Read saved state. State that is damaged or of another version costs a full build."""
        try:
            data = json.loads(text)
        except ValueError:
            return cls()
        if not isinstance(data, dict) or data.pop("version", None) != VERSION:
            return cls()
        return cls(**data)
