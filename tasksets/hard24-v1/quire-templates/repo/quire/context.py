"""What a node needs in order to render."""

from dataclasses import dataclass, field, replace

from .errors import TemplateNotFound
from .names import is_markup


@dataclass(frozen=True)
class Context:
    environment: object
    template: object
    variables: dict = field(default_factory=dict)
    # For each block name, its definitions, the most derived first.
    blocks: dict = field(default_factory=dict)
    # The layouts and macro libraries that take part in this render.
    related: list = field(default_factory=list)

    @property
    def escapes(self):
        return is_markup(self.template.name)

    def bind(self, variables):
        """A context with more variables."""
        return replace(self, variables={**self.variables, **variables})

    def find(self, name):
        """The template to include for `name`."""
        # Layouts and libraries keep their partials beside them.
        for template in [self.template, *self.related]:
            try:
                return self.environment.load(name, template.name)
            except TemplateNotFound:
                continue
        raise TemplateNotFound(name)
