import pytest

from quire import Environment, TemplateError, TemplateNotFound, TemplateSyntaxError

SITE = {
    "layout/base.html": '<h1>{% block title %}Site{% endblock %}</h1>{% include "./footer.html" %}',
    "layout/footer.html": "(c) {{ year }}",
    "widgets/ui.html": '{% macro button(label) %}[{% include "./icon.html" %}{{ label }}]{% endmacro %}',
    "widgets/icon.html": "*",
}


def render(source, name="blog/post.html", **variables):
    return Environment({**SITE, name: source}).render(name, **variables)


def test_loop_and_filter():
    source = "{% for x in xs %}{{ x | upper }}{% if not loop.last %}, {% endif %}{% endfor %}"
    assert render(source, xs="ab") == "A, B"


def test_escaping():
    assert render("{{ x }}{{ x | safe }}", x="<") == "&lt;<"
    assert render("{{ x }}", "notes.md", x="<") == "<"


def test_layout_finds_its_partial():
    source = '{% extends "../layout/base.html" %}{% block title %}Post - {{ super() }}{% endblock %}'
    assert render(source, year=2026) == "<h1>Post - Site</h1>(c) 2026"


def test_library_finds_its_partial():
    assert render('{% import "widgets/ui.html" as ui %}{{ ui.button("A&B") }}') == "[*A&amp;B]"


def test_edited_source_is_parsed_again():
    sources = {"a.txt": "one"}
    env = Environment(sources)
    assert env.render("a.txt") == "one"
    sources["a.txt"] = "two"
    assert env.render("a.txt") == "two"


@pytest.mark.parametrize("source, error", [
    ('{% include "./nothing.html" %}', TemplateNotFound),
    ("{% if x %}", TemplateSyntaxError),
    ('{% extends "./post.html" %}', TemplateError),
])
def test_errors(source, error):
    with pytest.raises(error):
        render(source)
