"""The tree of commands."""


class Command:
    """A command with its own options, and perhaps subcommands."""

    def __init__(self, name, options=(), help=""):
        self.name, self.help = name, help
        self.options = list(options)
        self.parent = None
        self.children = {}

    def add(self, child):
        """Attach a subcommand, and return it."""
        if child.name in self.children:
            raise ValueError(f"{self.name} already has a command {child.name}")
        child.parent = self
        self.children[child.name] = child
        return child

    @property
    def path(self):
        """The names from the root down to this command."""
        return (*self.parent.path, self.name) if self.parent else (self.name,)

    def visible(self):
        """The options that apply here, by name. A command's own hide those that it inherits."""
        inherited = self.parent.visible() if self.parent else {}
        return inherited | {option.name: option for option in self.options}

    def walk(self):
        """This command and all those below it."""
        yield self
        for child in self.children.values():
            yield from child.walk()
