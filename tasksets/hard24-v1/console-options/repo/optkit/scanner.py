"""Sorts the words of a line into a command, uses of options, and arguments."""

from collections import deque

from .errors import UsageError


class Scan:
    """`uses` maps an option's name to the texts given for it, in order."""

    def __init__(self, root, words):
        self.command = root
        self.uses = {}
        self.arguments = []
        self._words = deque(words)
        while self._words:
            self._take(self._words.popleft())

    def _take(self, word):
        if word == "--":
            self.arguments += self._words
            self._words.clear()
        elif word.startswith("--"):
            self._long(word[2:])
        elif word.startswith("-") and word != "-" and not word[1].isdigit():
            self._cluster(word[1:])
        elif self.command.children and not self.arguments:
            if word not in self.command.children:
                raise UsageError(f"unknown command {word!r}")
            self.command = self.command.children[word]
        else:
            self.arguments.append(word)

    def _long(self, text):
        name, equals, value = text.partition("=")
        options = self.command.visible()
        negated = {f"no-{key}": option for key, option in options.items() if option.kind == "flag"}
        known = negated | options
        matches = [name] if name in known else sorted(key for key in known if key.startswith(name))
        if len(matches) != 1:
            hint = f"could be {', '.join(matches)}" if matches else "is not an option"
            raise UsageError(f"--{name} {hint}")
        option = known[matches[0]]
        if option.kind != "flag":
            self._use(option, value if equals else self._next(option))
        elif equals:
            raise UsageError(f"--{option.name} takes no value")
        else:
            self._use(option, "yes" if matches[0] in options else "no")

    def _cluster(self, letters):
        shorts = {option.short: option for option in self.command.visible().values()}
        for position, letter in enumerate(letters, start=1):
            if letter not in shorts:
                raise UsageError(f"-{letter} is not an option")
            option = shorts[letter]
            if option.kind != "flag":
                self._use(option, letters[position:] or self._next(option))
                return
            self._use(option, "yes")

    def _next(self, option):
        if not self._words:
            raise UsageError(f"--{option.name} needs a value")
        return self._words.popleft()

    def _use(self, option, text):
        self.uses.setdefault(option.name, []).append(text)
