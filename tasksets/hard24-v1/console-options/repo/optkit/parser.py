"""Puts the layers together."""

from contextlib import contextmanager
from dataclasses import dataclass

from .errors import UsageError
from .options import Option
from .profiles import Profiles
from .scanner import Scan


@dataclass(frozen=True)
class Result:
    """A parsed line. `result[name]` is the value of an option."""

    command: tuple
    values: dict
    arguments: list

    def __getitem__(self, name):
        return self.values[name]


class Parser:
    """Parses lines for a tree of commands, to whose root it adds `--profile`."""

    def __init__(self, root, profiles=None, environ=None):
        self.root = root
        self.profiles = profiles or Profiles()
        self.environ = {} if environ is None else environ
        root.options.append(Option("profile", help="take defaults from a profile"))

    def set_defaults(self, **values):
        """Give new defaults to the options with these names, in every command that has them."""
        options = [option for command in self.root.walk() for option in command.options]
        if unknown := values.keys() - {option.name for option in options}:
            raise ValueError(f"no such options: {', '.join(sorted(unknown))}")
        for option in options:
            if option.name in values:
                option.set_default(values[option.name])

    def parse(self, words):
        """Parse a line, without the program's name. Raises UsageError."""
        scan = Scan(self.root, words)
        options = scan.command.visible()
        profile = self._resolve(options["profile"], scan)
        with self._profile(profile, options):
            values = {name: self._resolve(option, scan) for name, option in options.items()}
        return Result(scan.command.path, values, scan.arguments)

    @contextmanager
    def _profile(self, name, options):
        """Make a profile's values the defaults for the length of one line."""
        values = {} if name is None else self.profiles.values(name, options)
        saved = {key: options[key].default for key in values}
        try:
            for key, value in values.items():
                options[key].set_default(value)
            yield
        finally:
            for key, default in saved.items():
                options[key].default = default

    def _resolve(self, option, scan):
        layers = []
        if option.env and self.environ.get(option.env):
            layers.append(option.from_environment(self.environ[option.env]))
        if option.name in scan.uses:
            layers.append(option.from_texts(scan.uses[option.name]))
        if option.required and not layers:
            raise UsageError(f"--{option.name} is required")
        value = option.own(option.default)
        for layer in layers:
            value = option.combine(value, layer)
        return value
