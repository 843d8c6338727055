import pytest

from quire import Environment, TemplateError, TemplateNotFound

LINKS = '{% include "./links.html" %}'
EXTENDS = '{% extends "layout/base.html" %}'
IMPORT = '{% import "widgets/ui.html" as ui %}'
PARTIALS = {f"{folder}/links.html": folder for folder in ("layout", "section", "docs", "widgets", "icons")}


def block(body, name="main"):
    return "{% block " + name + " %}" + body + "{% endblock %}"


def macro(body, signature="show()"):
    return "{% macro " + signature + " %}" + body + "{% endmacro %}"


def render(page, others, name="docs/intro.html", **variables):
    return Environment({**PARTIALS, **others, name: page}).render(name, **variables)


def test_layout_and_page_each_get_their_own_partial():
    base = block("") + "|" + LINKS
    assert render(EXTENDS + block(LINKS), {"layout/base.html": base}) == "docs|layout"


def test_inherited_block():
    assert render(EXTENDS, {"layout/base.html": block(LINKS)}) == "layout"


def test_super_through_three_folders():
    others = {"layout/base.html": block(LINKS), "section/base.html": EXTENDS + block("{{ super() }}|" + LINKS)}
    page = '{% extends "../section/base.html" %}' + block(LINKS + "|{{ super() }}|" + LINKS)
    assert render(page, others) == "docs|layout|section|docs"


def test_nested_block_in_a_loop():
    base = block("{% for x in xs %}" + block("", "row") + LINKS + ";{% endfor %}")
    page = EXTENDS + block("{{ x }}" + LINKS + "|", "row")
    assert render(page, {"layout/base.html": base}, xs=[1, 2]) == "1docs|layout;2docs|layout;"


def test_name_from_a_variable():
    assert render(EXTENDS, {"layout/base.html": "{% include which %}"}, which="./links.html") == "layout"


def test_imported_macros():
    others = {
        "widgets/ui.html": '{% import "../icons/set.html" as icons %}' + macro("{{ icons.show() }}|" + LINKS),
        "icons/set.html": macro(LINKS),
    }
    assert render(IMPORT + "{{ ui.show() }}|" + LINKS, others) == "icons|widgets|docs"


def test_layout_macro_called_from_the_page():
    assert render(EXTENDS + block("{{ show() }}"), {"layout/base.html": macro(LINKS) + block("")}) == "layout"


def test_included_template_with_a_layout():
    others = {"layout/base.html": LINKS + "|" + block(""), "section/card.html": EXTENDS + block(LINKS)}
    assert render('{% include "section/card.html" %}|' + LINKS, others) == "layout|section|docs"


@pytest.mark.parametrize("page, others", [
    (EXTENDS + block('{% include "./x.html" %}'), {"layout/base.html": block(""), "layout/x.html": "x"}),
    (EXTENDS, {"layout/base.html": '{% include "./x.html" %}', "docs/x.html": "x"}),
    (IMPORT + '{% include "./x.html" %}', {"widgets/ui.html": "", "widgets/x.html": "x"}),
], ids=["page", "layout", "importer"])
def test_missing_partial_is_not_taken_from_another_folder(page, others):
    with pytest.raises(TemplateNotFound):
        render(page, others)


def test_html_layout_of_a_markdown_page():
    base = "{{ x }}|" + block("{{ x }}")
    page = EXTENDS + block("{{ x }}|{{ super() }}")
    assert render(page, {"layout/base.html": base}, "docs/intro.md", x="<") == "&lt;|<|&lt;"


def test_html_macro_in_a_markdown_page():
    others = {"widgets/ui.html": macro("<b>{{ x }}</b>", "show(x)")}
    assert render(IMPORT + "{{ ui.show(x) }}{{ x }}", others, "docs/intro.md", x="&") == "<b>&amp;</b>&"


def test_text_macro_in_an_html_page():
    page = '{% import "widgets/plain.txt" as plain %}{{ plain.show(x) }}{{ x }}'
    assert render(page, {"widgets/plain.txt": macro("{{ x }}", "show(x)")}, x="&") == "&&amp;"


def test_macro_sees_only_its_arguments():
    assert render(macro("{{ a }}{{ b }}", "show(a)") + "{{ show(1) }}", {}, b=2) == "1"


@pytest.mark.parametrize("page", [block("{{ super() }}"), macro("", "show(a)") + "{{ show() }}"])
def test_misuse_is_a_template_error(page):
    with pytest.raises(TemplateError):
        render(page, {})
