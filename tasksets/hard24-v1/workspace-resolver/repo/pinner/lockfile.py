"""The text form of a lock: one `name==version` a line."""

from .requirements import normalise
from .versions import Version


def dumps(pins):
    return "".join(f"{name}=={version}\n" for name, version in sorted(pins.items()))


def loads(text):
    """Read a lock. Blank lines and `#` comments are skipped."""
    pins = {}
    for number, line in enumerate(text.splitlines(), 1):
        line = line.partition("#")[0].strip()
        if not line:
            continue
        name, separator, version = line.partition("==")
        if not separator or normalise(name) in pins:
            raise ValueError(f"line {number}: expected a new name==version")
        pins[normalise(name)] = str(Version.parse(version))
    return pins


def changes(old, new):
    """What a reviewer needs to know about a new lock, a line for each package."""
    lines = []
    for name in sorted(old.keys() | new.keys()):
        if name not in old:
            lines.append(f"add {name} {new[name]}")
        elif name not in new:
            lines.append(f"drop {name} {old[name]}")
        elif (before := Version.parse(old[name])) != (after := Version.parse(new[name])):
            lines.append(f"{'upgrade' if after > before else 'downgrade'} {name} {before} -> {after}")
    return lines
