"""Render parsed templates."""

from dataclasses import replace
from functools import partial

from . import nodes
from .context import Context
from .errors import TemplateError
from .expressions import evaluate
from .markup import Markup, to_text


def render_template(environment, template, variables):
    """The text of a whole template, inside its layouts."""
    lineage = environment.lineage(template)
    context = Context(environment, template, related=lineage[1:])
    declared = {}
    for member in reversed(lineage):
        declared.update(_declarations(context, member))
        for name, block in member.blocks.items():
            context.blocks.setdefault(name, []).insert(0, block)
    return _body(context.bind({**variables, **declared}), lineage[-1].body)


def _declarations(context, template):
    """The macros and imports of a template, by name."""
    declared = _macros(context, template)
    for alias, name in template.imports.items():
        library = context.environment.load(name, template.name)
        if library not in context.related:
            context.related.append(library)
        declared[alias] = _macros(context, library)
    return declared


def _macros(context, template):
    return {name: partial(_macro, context, template, macro) for name, macro in template.macros.items()}


def _macro(context, template, macro, *arguments):
    if len(arguments) != len(macro.parameters):
        raise TemplateError(f"{macro.name} takes {len(macro.parameters)} arguments")
    variables = _declarations(context, template) | dict(zip(macro.parameters, arguments))
    return Markup(_body(replace(context, variables=variables), macro.body))


def _body(context, body):
    return "".join(node if isinstance(node, str) else _RENDERERS[type(node)](context, node) for node in body)


def _output(context, node):
    return to_text(evaluate(node.value, context.variables), context.escapes)


def _if(context, node):
    return _body(context, node.body if evaluate(node.test, context.variables) else node.otherwise)


def _for(context, node):
    items = list(evaluate(node.items, context.variables) or ())
    pieces = []
    for index, item in enumerate(items, 1):
        loop = {"index": index, "first": index == 1, "last": index == len(items)}
        pieces.append(_body(context.bind({node.variable: item, "loop": loop}), node.body))
    return "".join(pieces)


def _include(context, node):
    template = context.find(str(evaluate(node.target, context.variables)))
    return render_template(context.environment, template, context.variables)


def _block(context, node, depth=0):
    definitions = context.blocks.get(node.name, [])
    if depth == len(definitions):
        raise TemplateError(f"block {node.name} replaces nothing")
    inner = context.bind({"super": partial(_block, context, node, depth + 1)})
    return Markup(_body(inner, definitions[depth].body))


_RENDERERS = {
    nodes.Output: _output,
    nodes.If: _if,
    nodes.For: _for,
    nodes.Include: _include,
    nodes.Block: _block,
}
