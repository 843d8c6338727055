"""Keep the values of an arm's variables, and the tool's address, out of the record."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

_SHORTEST = 6  # anything shorter is a setting such as `1` or `true`, and occurs in any text
_CREDENTIAL = re.compile(r"KEY|TOKEN|SECRET|PASS|AUTH|CREDENTIAL", re.IGNORECASE)
_SHORTEST_CREDENTIAL = 12


class Scrubber:
    """Puts `[NAME]` for each value, also where it is escaped for JSON or a URL."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values
        self._names = {
            form: name
            for name, value in values.items()
            if len(value.strip()) >= _SHORTEST
            for form in (value.strip(), json.dumps(value)[1:-1], quote(os.fsencode(value), safe=""))
        }
        forms = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, forms)) or "(?!)")

    def credentials(self) -> "Scrubber":
        """For the tool's arguments, where replacing an ordinary word would change the agent's fix."""
        long = {name: value for name, value in self._values.items() if len(value) >= _SHORTEST_CREDENTIAL}
        return Scrubber({name: value for name, value in long.items() if _CREDENTIAL.search(name)})

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: f"[{self._names[found[0]]}]", text)

    def tail(self, text: str, characters: int) -> str:
        """The end of an output, cut so that it does not begin with half of a value."""
        if (start := len(text) - characters) <= 0:
            return self.text(text).strip()
        across = (found.end() for found in self._pattern.finditer(text) if found.start() < start)
        return "..." + self.text(text[max([start, *across]) :]).rstrip()

    def json(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.json(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.json(item) for item in value]
        return self.text(value) if isinstance(value, str) else value
