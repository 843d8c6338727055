"""Load templates, and keep them parsed."""

from .errors import TemplateError, TemplateNotFound
from .names import resolve
from .parser import parse
from .render import render_template


class Environment:
    """`sources` maps names to text. It may change between renders."""

    def __init__(self, sources):
        self.sources = sources
        self._parsed = {}

    def render(self, name, /, **variables):
        return render_template(self, self.load(name), variables)

    def load(self, name, origin=""):
        """The template that `name` means in the template called `origin`."""
        name = resolve(name, origin)
        if name not in self.sources:
            raise TemplateNotFound(name)
        source = self.sources[name]
        if name not in self._parsed or self._parsed[name][0] != source:
            self._parsed[name] = source, parse(name, source)
        return self._parsed[name][1]

    def lineage(self, template):
        """The template, its parent, and so on up to the outermost layout."""
        chain = [template]
        while template.parent:
            template = self.load(template.parent, template.name)
            if any(template is earlier for earlier in chain):
                raise TemplateError(f"{template.name} extends itself")
            chain.append(template)
        return chain
