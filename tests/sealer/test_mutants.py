"""Which mutants are made of a reference fix, and how the hidden tests are measured with them."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sealer.mutants import MAX_MUTANTS, mutants
from sealer.source import SetSettings
from sealer.validate import sandbox_for, validate
from tests.support import toy


def texts(before, after):
    source = toy(repo={"calc.py": before}, fixes={"reference": {"calc.py": after}})
    return [mutant.tree["calc.py"].data for mutant in mutants(source)]


def measured(kind, **parts):
    report = validate(sandbox_for(SetSettings(name="toy"), kind), toy(**parts), mutants=True)
    assert report.problems == ()
    return report.mutants


def test_only_the_functions_that_the_fix_touches_are_mutated():
    other = "LIMIT = 3\n\n\ndef other(x):\n    return x < 1\n\n\n"
    found = texts(other + "def add(a, b):\n    return a - b\n", other + "def add(a, b):\n    return a + b\n")
    assert [text.decode().removeprefix(other) for text in found] == [
        "def add(a, b):\n    return None\n",
        "def add(a, b):\n    return (a - b)\n",
    ]


@pytest.mark.parametrize(
    "template",
    [
        "OTHER = 7\nLIMIT = {}\n",
        "RATES = {{\n    'a': 7,\n    'b': {},\n}}\n",
        "class Pool:\n    other = 7\n    size = {}\n",
        "def pool(size={}):\n    pass\n",
    ],
)
def test_a_changed_line_outside_a_function_body_is_mutated_and_its_neighbours_are_not(template):
    assert texts(template.format(1), template.format(20)) == [template.format(21).encode()]


@pytest.mark.parametrize(
    "line", ["x: Literal[1]", "assert a < 1", "'a docstring'", "x = f'{a + 1}'", "x = 1e20", "return"]
)
def test_what_changes_no_behaviour_gives_no_mutant(line):
    assert texts("def add(a):\n    pass\n", f"def add(a) -> Literal[2]:\n    {line}\n") == []


@pytest.mark.parametrize(
    ("head", "encoding", "end"),
    [("", "utf-8", "\r\n"), ("", "utf-8-sig", "\n"), ("# coding: latin-1\n", "latin-1", "\n")],
)
def test_a_mutant_keeps_every_other_byte(head, encoding, end):
    def code(number):
        return f"{head}def add():\n    x = 'éé', {number}  # é".replace("\n", end).encode(encoding)

    assert texts(code(1), code(5)) == [code(6)]


def test_too_many_mutants_are_spread_over_the_whole_function():
    body = "".join(f"    x = {number}\n" for number in range(MAX_MUTANTS + 50))
    source = toy(fixes={"reference": {"calc.py": f"def add():\n{body}"}})
    lines = [mutant.line for mutant in mutants(source)]
    assert len(set(lines)) == MAX_MUTANTS
    assert (lines[0], lines[-1]) == (2, MAX_MUTANTS + 50)


EXPRESSIONS = st.recursive(
    st.sampled_from(["a", "1", "2.5", "True", "'é'", "min(a)"]),
    lambda inner: (
        st.builds(
            "({} {} {})".format,
            inner,
            st.sampled_from(["+", "*", "<", "==", "and", "in", "%", "if a else"]),
            inner,
        )
        | st.builds("(not {})".format, inner)
    ),
    max_leaves=6,
)


@given(EXPRESSIONS)
def test_each_mutant_compiles_and_differs_from_the_fix(expression):
    fixed = f"def add(a):\n    x = {expression}\n    return x\n"
    found = [ast.dump(ast.parse(text)) for text in texts("", fixed)]
    assert found
    assert ast.dump(ast.parse(fixed)) not in found


def test_a_survivor_is_shown_as_a_diff_against_the_reference(default_kind):
    fixed = "def add(a, b):\n    if a > 1000:\n        return None\n    return a + b\n"
    report = measured(default_kind, fixes={"reference": {"calc.py": fixed}})
    changed = [line for diff in report.survivors for line in diff.splitlines() if line.startswith("+ ")]
    assert changed == ["+    if (a >= 1000):", "+    if a > 1001:"]
    assert (report.caught, report.total) == (3, 5)


@pytest.mark.slow
def test_a_mutant_that_never_ends_is_caught(default_kind):
    fixed = "def add(a, b):\n    while a is None:\n        pass\n    return a + b\n"
    report = measured(default_kind, fixes={"reference": {"calc.py": fixed}})
    assert (report.caught, report.total) == (3, 3)


def test_a_hidden_test_that_needs_the_visible_ones_does_not_count_as_catching_everything(default_kind):
    fixed = "def add(a, b):\n    unused = 1\n    return a + b\n"
    needy = "import sys\n\n\ndef test_company():\n    assert 'test_calc' in sys.modules\n"
    report = measured(
        default_kind, fixes={"reference": {"calc.py": fixed}}, hidden={"tests/test_z.py": needy}
    )
    assert (report.caught, report.total) == (2, 3)
