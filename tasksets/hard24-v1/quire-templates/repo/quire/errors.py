"""What quire raises."""


class TemplateError(Exception):
    """A template cannot be rendered."""


class TemplateSyntaxError(TemplateError):
    """A template cannot be parsed."""


class TemplateNotFound(TemplateError):
    """No template has this name."""
