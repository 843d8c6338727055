"""The text in which hosts send their points: `name{label=value,...} VALUE TIME`."""

import re

_LINE = re.compile(r"([\w.]+)(?:\{([^}]*)\})?\s+(\S+)\s+(\d+)")


def ingest(store, text):
    """Record every good line. Returns the numbers of the lines that were refused."""
    refused = []
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            name, labels, value, at = _parse(line.strip())
            store.record(name, value, at, **labels)
        except ValueError:
            refused.append(number)
    return refused


def _parse(line):
    match = _LINE.fullmatch(line)
    if not match:
        raise ValueError(f"not a point: {line}")
    labels = {}
    for pair in filter(None, (match[2] or "").split(",")):
        label, value = map(str.strip, pair.split("="))
        if label in ("self", "name", "value", "at", "start", "end", "step"):
            raise ValueError(f"reserved label: {label}")
        labels[label] = value
    return match[1], labels, float(match[3]), int(match[4])
