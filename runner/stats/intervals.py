"""Wilson and Newcombe intervals for any number of repeats, and the exact test that goes with them."""

import math
from collections.abc import Sequence
from fractions import Fraction
from statistics import fmean
from typing import NamedTuple

ALPHA = 0.05
_FINEST_GRID = 2520  # exact for any mix of up to 10 repeats


class Score(NamedTuple):
    """One arm on one task."""

    solved: int
    scored: int

    @property
    def share(self) -> float:
        return self.solved / self.scored


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def load() -> None:
    """Import statsmodels, which takes a second. A run does this while it waits for its cells."""
    import statsmodels.stats.proportion  # noqa: F401


def wilson(share: float, n: float, alpha: float = ALPHA) -> Interval:
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(share * n, n, alpha, method="wilson")
    return Interval(share, 0.0 if share == 0 else float(low), 1.0 if share == 1 else float(high))


def rate(scores: Sequence[Score], alpha: float = ALPHA) -> Interval:
    """Wilson's interval on Kish's effective sample size, padded so that small sets fall back towards n."""
    n, mean = len(scores), fmean(score.share for score in scores)
    by_spread = n * (n * mean * (1 - mean) + 1) / (_spread(scores) + 1)
    by_cells = n * n / sum(1 / score.scored for score in scores)
    return wilson(mean, min(by_spread, by_cells), alpha)


def difference(a: Sequence[Score], b: Sequence[Score], alpha: float = ALPHA) -> Interval:
    """a − b on the same tasks. With one repeat this is Newcombe's paired method 10."""
    first, second = rate(a, alpha), rate(b, alpha)
    joint = math.fsum((x.share - first.value) * (y.share - second.value) for x, y in zip(a, b, strict=True))
    if joint > 0:
        joint = max(joint - 0.5, 0)
    spreads = _spread(a) * _spread(b)
    correlation = joint / math.sqrt(spreads) if spreads > 1e-18 else 0

    def combine(s: float, t: float) -> float:
        return math.sqrt(max(s * s + t * t - 2 * correlation * s * t, 0))

    value = first.value - second.value
    low = value - combine(first.value - first.low, second.high - second.value)
    high = value + combine(first.high - first.value, second.value - second.low)
    return Interval(value, max(low, -1.0), min(high, 1.0))


def exact_p(a: Sequence[Score], b: Sequence[Score]) -> float:
    """The two-sided sign-flip test on the tasks' differences. With one repeat it is McNemar's."""
    import numpy

    gaps = [Fraction(*x) - Fraction(*y) for x, y in zip(a, b, strict=True)]
    grid = min(math.lcm(*(gap.denominator for gap in gaps)), _FINEST_GRID)
    steps = [step for gap in gaps if (step := round(gap * grid))]
    tail = min(sum(step for step in steps if step > 0), -sum(step for step in steps if step < 0))
    # chances[t]: that the steps which get a plus sign add up to t. Only the lower tail is needed.
    chances = numpy.zeros(tail + 1)
    chances[0] = 1
    for step in map(abs, steps):
        chances[step:] = chances[step:] + chances[: max(tail + 1 - step, 0)]
        chances /= 2
    return min(2 * float(chances.sum()), 1.0)


def holm(ps: Sequence[float]) -> list[float]:
    if len(ps) < 2:
        return list(ps)
    from statsmodels.stats.multitest import multipletests

    return [float(p) for p in multipletests(ps, method="holm")[1]]


def mean_interval(values: Sequence[float], alpha: float = ALPHA) -> Interval | None:
    """Student's t interval. None for fewer than two values."""
    if len(values) < 2:
        return None
    from statsmodels.stats.weightstats import DescrStatsW

    low, high = DescrStatsW(values).tconfint_mean(alpha)
    return Interval(fmean(values), float(low), float(high))


def pass_at(scores: Sequence[Score], k: int) -> float | None:
    """That at least one of k repeats solves a task, over the tasks with k or more scored."""
    misses = pass_all([Score(scored - solved, scored) for solved, scored in scores], k)
    return None if misses is None else 1 - misses


def pass_all(scores: Sequence[Score], k: int) -> float | None:
    """pass^k: that all of k repeats solve a task."""
    chances = [math.comb(solved, k) / math.comb(scored, k) for solved, scored in scores if scored >= k]
    return fmean(chances) if chances else None


def _spread(scores: Sequence[Score]) -> float:
    mean = fmean(score.share for score in scores)
    return math.fsum((score.share - mean) ** 2 for score in scores)
