"""KEEP or REVERT, computed from a preregistered rule."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field, PositiveInt, model_validator

from harness.records import AnyCase, Record
from runner.stats.intervals import ALPHA, Score, difference, exact_p, mean_interval

Outcome = Literal["KEEP", "REVERT", "CONTINUE"]


class Rule(Record):
    rule: Annotated[Literal["better", "cheaper", "wins"], AnyCase] = "better"
    margin: Annotated[float, Field(ge=0, lt=1)] | None = None
    """`cheaper`: how much of the rate may be lost."""
    measure: Annotated[Literal["calls", "cost", "time"], AnyCase] | None = None
    wins: PositiveInt | None = None
    """`wins`: the lead in cells that every batch must show."""

    @model_validator(mode="after")
    def _keys_suit_the_rule(self) -> Self:
        for key, rule in (("margin", "cheaper"), ("measure", "cheaper"), ("wins", "wins")):
            if self.rule == rule and getattr(self, key) is None:
                raise ValueError(f"the rule `{rule}` needs `{key}`")
            if self.rule != rule and getattr(self, key) is not None:
                raise ValueError(f"`{key}` belongs to the rule `{rule}`, and the rule is `{self.rule}`")
        return self


class Side(NamedTuple):
    """One arm on one task."""

    solved: int
    scored: int
    crashed: int = 0
    """Failed cells in which the agent's own program crashed."""
    spend: float | None = None
    """The mean of the rule's measure."""


Batch = Sequence[tuple[Side, Side]]
"""The treatment and the control, for each task."""


class Decision(Record):
    outcome: Outcome | None
    """None when the evidence allows no decision; `label` then says what is in the way."""
    label: str
    why: str
    batch: int = 1
    batches: int = 1
    by_chance: float | None = None
    """Under `wins`: how often equal arms would reach KEEP."""


def level(batch: int, batches: int) -> float:
    """The error rate spent at one look. They add up to 0.05."""
    if batches == 1:
        return ALPHA
    return 0.04 if batch == batches else 0.01 / (batches - 1)


def decide(rule: Rule, done: Sequence[Batch], batches: int = 1) -> Decision:
    """The decision after the batches that are `done`, none of which has a void."""
    decision = _decide(rule, done, batches)
    if crashed := sum(side.crashed for batch in done for pair in batch for side in pair):
        extremes = {_decide(rule, _excuse(done, arm), batches).outcome for arm in (0, 1)}
        if extremes != {decision.outcome}:
            why = f"The agent crashed in {crashed} failed cells, and they could change the decision."
            return decision.model_copy(update={"outcome": None, "label": "crashes", "why": why})
    return decision


def reachable(rule: Rule, control: Sequence[Sequence[Score]]) -> bool:
    """Whether a treatment that solved everything, at no cost, would get KEEP against these batches."""
    best = [[(Side(n, n, 0, 0), Side(solved, n, 0, 1)) for solved, n in batch] for batch in control]
    return _decide(rule, best, len(best)).outcome == "KEEP"


def lead_by_chance(wins: int, cells: int, rate: float) -> float:
    """How often one of two equal arms leads the other by `wins` of `cells`."""
    from scipy.stats import binom

    counts = range(cells + 1)
    return float(sum(binom.pmf(counts, cells, rate) * binom.sf([n + wins - 1 for n in counts], cells, rate)))


def _decide(rule: Rule, done: Sequence[Batch], batches: int) -> Decision:
    pooled = [pair for batch in done for pair in batch]
    treatment, control = ([Score(*pair[arm][:2]) for pair in pooled] for arm in (0, 1))
    alpha, last = level(len(done), batches), len(done) == batches
    gap = difference(treatment, control, alpha)
    why = f"{gap.value * 100:+.1f} points, {1 - alpha:.3%}".rstrip("0%").rstrip(".")
    why += f"% interval [{gap.low * 100:+.1f}, {gap.high * 100:+.1f}]"
    chance = None

    def result(outcome: Outcome | None, label: str) -> Decision:
        return Decision(
            outcome=outcome, label=label, why=f"{why}.", batch=len(done), batches=batches, by_chance=chance
        )

    if rule.rule == "wins":
        assert rule.wins
        leads = [sum(a.solved - b.solved for a, b in batch) for batch in done]
        sizes = [sum(a.scored for a, _ in batch) for batch in done]
        rate = sum(a.solved + b.solved for a, b in pooled) / (2 * sum(sizes))
        sizes += sizes[-1:] * (batches - len(done))
        chance = math.prod(lead_by_chance(rule.wins, cells, rate) for cells in sizes)
        why = (
            f"The lead in cells is {', '.join(f'{lead:+d}' for lead in leads)}, "
            f"with {rule.wins:+d} needed; {why}. "
        )
        why += f"Equal arms at {rate:.0%} would reach KEEP {chance:.1%} of the time"
        held = min(leads) >= rule.wins
        keep, open = held and last, held
    elif rule.rule == "cheaper":
        assert rule.margin is not None
        spends = [a.spend - b.spend for a, b in pooled if a.spend is not None and b.spend is not None]
        if len(spends) < len(pooled):
            why = f"The {rule.measure} of some cells is unknown"
            return result(None, f"unknown {rule.measure}")
        change = mean_interval(spends, alpha)
        why += f", with a margin of {rule.margin * 100:g}"
        if change:
            why += "; {} a cell {:+.3g} [{:+.3g}, {:+.3g}]".format(rule.measure, *change)
        keep = gap.low > -rule.margin and change is not None and change.high < 0
        open = not last and gap.high > -rule.margin  # a harm within the margin is allowed
    else:
        p = exact_p(treatment, control)
        why += f", p = {p:.3g}"
        keep, open = gap.low > 0 and p <= alpha, not last and gap.high >= 0
    if keep:
        return result("KEEP", "shown")
    if open:
        return result("CONTINUE", "not shown yet")
    return result("REVERT", "harm shown" if gap.high < 0 else "not shown")


def _excuse(done: Sequence[Batch], arm: int) -> list[Batch]:
    """The case most in favour of one arm: its crashes would have solved, and the other's been dear."""
    dearest = max(side.spend or 0 for batch in done for pair in batch for side in pair)

    def imagine(side: Side, favoured: bool) -> Side:
        if favoured:
            return side._replace(solved=side.solved + side.crashed)
        return side._replace(spend=dearest) if side.crashed and side.spend is not None else side

    return [[(imagine(a, arm == 0), imagine(b, arm == 1)) for a, b in batch] for batch in done]
