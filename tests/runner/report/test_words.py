"""The first sentence says no more than the figures do."""

from itertools import combinations
from typing import get_args

import pytest

from harness.events import Stop
from runner.plan.arm import Arm, Control
from runner.plan.config import Prereg
from runner.report import words
from runner.results import arms
from runner.results.metrics import Tag
from runner.results.result import CellResult
from runner.stats.decision import decide
from sealer.verdict import Flag, Reason

LOOP = Arm(agent={"kind": "loop", "model": {"name": "openai/m"}})
CONTROL = Arm(agent=Control(replays="idle"))
VOTE = LOOP.model_copy(update={"vote": 3})
STATUS = {"+": "solved", "-": "failed", "?": "void"}


def scored(result, kinds=None, rule=None, batches=1, **outcomes):
    """`result` with other cells: a + for each solved task, a - for each failed one, a ? for a void."""
    sides = {}
    for name, signs in outcomes.items():
        common = {"arm": name, "repeat": 1, "family": "f", "reason": "passed", "stop": "finished"}
        cells = [
            CellResult(task=f"t{i}", status=STATUS[sign], calls=i % 2 + (1 if name == "a" else 9), **common)
            for i, sign in enumerate(signs)
        ]
        sides[name] = (kinds or {}).get(name, LOOP), cells
    prereg = decision = None
    if rule is not None:
        plan = Prereg(id="P", hypothesis="h", prediction="p", treatment="a", control="b", **rule)
        prereg = result.prereg.model_copy(update={"plan": plan})
        decision = decide(plan, [arms.paired(plan, sides["a"][1], sides["b"][1])], batches)
    return result.model_copy(
        update={
            "arms": {name: arms.arm_result(*side, (), None) for name, side in sides.items()},
            "comparisons": tuple(arms.compare(list(combinations(sides, 2)), sides)),
            "cells": tuple(cell for _, cells in sides.values() for cell in cells),
            "complete": "?" not in "".join(outcomes.values()),
            "prereg": prereg,
            "decision": decision,
        }
    )


UNSHOWN = "This run does not show that a fixes more bugs than b, or fewer."


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"a": "++++++", "b": "------"}, "a fixed more bugs than b."),
        ({"a": "------", "b": "++++++"}, "a fixed fewer bugs than b."),
        ({"a": "+++++", "b": "-----"}, UNSHOWN),  # the interval is above 0, and p is 0.0625
        ({"a": "++++++", "b": "------", "c": "+++---"}, UNSHOWN),  # Holm's p is 0.094
        ({"a": "++++++", "b": "------", "c": "+++---", "rule": {}}, "a fixed more bugs than b."),
        ({"a": "++++++", "b": "------", "rule": {}, "batches": 2}, "No answer yet on a against b."),
        ({"a": "+++++?", "b": "------"}, "No answer yet: there is no verdict for 1 of 12 cells."),
        ({"a": "++++++", "b": "------", "kinds": {"a": VOTE}}, "a (vote of 3) fixed more bugs than b."),
        ({"a": "++-"}, "a solved 2 of 3 cells."),
        ({"idle": "---", "a": "++-", "kinds": {"idle": CONTROL}}, "a solved 2 of 3 cells."),
        (
            {"a": "+++-", "b": "+---", "rule": {"rule": "wins", "wins": 2}},
            "a led b by the 2 cells that the plan asked for.",
        ),
        (
            {"a": "+" * 40, "b": "+" * 40, "rule": {"rule": "cheaper", "measure": "calls", "margin": 0.1}},
            "a saved calls against b, within a margin of 10 points on the rate.",
        ),
    ],
)
def test_the_answer_claims_only_what_was_shown(result, given, expected):
    assert words.answer(scored(result, **given)) == expected


@pytest.mark.parametrize(("reference", "idle", "sound"), [("++", "--", 1), ("+-", "--", 0), ("++", "+-", 0)])
def test_a_control_that_misbehaves_is_the_headline(result, reference, idle, sound):
    found = scored(result, {"reference": CONTROL, "idle": CONTROL}, reference=reference, idle=idle)
    assert ("did not" not in words.answer(found)) == sound
    assert "no model's result" in words.marks(found)[0]


def test_the_evidence_gives_the_counts_and_the_limits(result):
    assert words.evidence(scored(result, a="+++++-")) == (
        "On 6 tasks of toy@1, a solved 5/6 (83.3%). The 95% interval is [43.6, 97.0]."
    )
    assert words.evidence(scored(result, a="+" * 12, b="-" * 12)).endswith("exact p < 0.001.")
    assert (
        words.evidence(scored(result, a="??", b="??")) == "Nothing has been scored on the 2 tasks of toy@1."
    )


def test_an_unknown_cost_is_never_shown_as_zero(result):
    priced, unpriced = result.arms["seat"], scored(result, a="+").arms["a"]
    assert words.total_cost(unpriced) == "unknown"
    assert words.total_cost(priced, unpriced) == "at least 0.0036"


@pytest.mark.parametrize(
    ("amount", "said"), [(0, "0"), (0.1234567, "0.1235"), (2e-7, "0.0000002"), (12345.678, "12345.68")]
)
def test_a_cost_is_short_and_a_small_one_is_not_rounded_to_nothing(amount, said):
    assert words.money(amount) == said


def test_every_tag_reason_flag_and_stop_has_its_words():
    for worded, kind in (
        (words.TAGS, Tag),
        (words.REASONS, Reason),
        (words.FLAGS, Flag),
        (words.STOPS, Stop),
    ):
        assert set(worded) == set(get_args(kind))
