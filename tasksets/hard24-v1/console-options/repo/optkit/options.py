"""One option: its names, its kind, and how its values combine."""

from .errors import UsageError

KINDS = ("value", "flag", "list", "pairs")
_TRUTH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class Option:
    """`convert` turns text into a value, and raises ValueError if it cannot."""

    def __init__(self, name, short=None, *, kind="value", default=None, convert=str, required=False,
                 env=None, help=""):
        if kind not in KINDS:
            raise ValueError(f"unknown kind {kind!r}")
        self.name, self.short, self.kind = name, short, kind
        self.convert, self.required = convert, required
        self.env, self.help = env, help
        empty = {"value": None, "flag": False, "list": [], "pairs": {}}[kind]
        self.default = empty if default is None else self.own(default)

    def own(self, value):
        """A list or dict that can be changed without affecting `value`; any other value as it is."""
        if self.kind == "list":
            return list(value)
        return dict(value) if self.kind == "pairs" else value

    def combine(self, lower, higher):
        """The value when one layer is put on top of another."""
        if self.kind == "pairs":
            lower.update(higher)
            return lower
        return self.own(higher)

    def set_default(self, value):
        """Put a layer on top of the default. The option then no longer has to be given."""
        self.default = self.combine(self.default, value)
        self.required = False

    def from_texts(self, texts):
        """The value that one or more uses of the option amount to."""
        if self.kind == "flag":
            if texts[-1].lower() not in _TRUTH:
                raise UsageError(f"--{self.name}: {texts[-1]!r} is neither yes nor no")
            return _TRUTH[texts[-1].lower()]
        if self.kind == "pairs":
            return dict(map(self._pair, texts))
        items = [self._converted(text) for text in texts]
        return items if self.kind == "list" else items[-1]

    def from_environment(self, text):
        """Lists and pairs are separated by commas in a variable."""
        return self.from_texts(text.split(",") if self.kind in ("list", "pairs") else [text])

    def _pair(self, text):
        key, equals, value = text.partition("=")
        if not (key and equals):
            raise UsageError(f"--{self.name}: expected key=value, not {text!r}")
        return key, self._converted(value)

    def _converted(self, text):
        try:
            return self.convert(text)
        except ValueError:
            raise UsageError(f"--{self.name}: {text!r} is not valid") from None
