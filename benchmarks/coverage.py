"""Simulate how often the intervals cover the truth, and how often equal arms get KEEP.

    python benchmarks/coverage.py [--studies N] [--seed N]

The formulas here are vectorised twins of runner.stats. Every scenario checks them against it.
"""

import argparse
import itertools
from statistics import NormalDist

import numpy as np
from scipy import special, stats

from harness.console import table
from runner.stats import intervals
from runner.stats.decision import Rule, Side, decide, lead_by_chance, level
from runner.stats.intervals import Score

TASKS = (4, 6, 12, 24, 50, 100)
REPEATS = (2, 3, 5, 10)
CORRELATIONS = (0, 0.3, 0.6, 0.9)
RATES = ((0.5, 0.5), (0.75, 0.5), (0.75, 0.75), (0.9, 0.75), (0.9, 0.9))
LINKS = (0, 0.8)
"""How far a task that is hard for one arm is hard for the other: a normal copula's correlation."""
CHECKED = 3
"""Studies of each scenario that also go through the product's own code."""
_GRID = (np.arange(4096) + 0.5) / 4096


def draw(random, studies, tasks, repeats, correlation, rates, link):
    """Each arm's solved counts, as studies × tasks. A task's chance follows a beta distribution."""
    first, other = random.standard_normal((2, studies, tasks))
    for rate, luck in zip(rates, (first, link * first + np.sqrt(1 - link**2) * other), strict=True):
        chances = np.full(luck.shape, rate)
        if correlation:
            weight = 1 / correlation - 1
            quantiles = stats.beta.ppf(_GRID, rate * weight, (1 - rate) * weight)
            chances = quantiles[(special.ndtr(luck) * (len(_GRID) - 1e-9)).astype(int)]
        yield random.binomial(repeats, chances)


def z(alpha):
    return NormalDist().inv_cdf(1 - alpha / 2)


def wilson(p, n, alpha=0.05):
    zz = z(alpha) ** 2 / n
    reach = np.sqrt(zz * p * (1 - p) + zz**2 / 4)
    return (p + zz / 2 - reach) / (1 + zz), (p + zz / 2 + reach) / (1 + zz)


def spread(y):
    return y.var(axis=1) * y.shape[1]


def padded_rate(y, k, alpha=0.05):
    n, p = y.shape[1], y.mean(axis=1)
    return wilson(p, np.minimum(n * (n * p * (1 - p) + 1) / (spread(y) + 1), n * k), alpha)


def padded_difference(a, b, k, alpha=0.05):
    (la, ua), (lb, ub) = padded_rate(a, k, alpha), padded_rate(b, k, alpha)
    pa, pb = a.mean(axis=1), b.mean(axis=1)
    joint = ((a - pa[:, None]) * (b - pb[:, None])).sum(axis=1)
    joint = np.where(joint > 0, np.maximum(joint - 0.5, 0), joint)
    spreads = spread(a) * spread(b)
    phi = np.where(spreads > 1e-18, joint / np.sqrt(np.maximum(spreads, 1e-18)), 0)

    def combine(s, t):
        return np.sqrt(np.maximum(s * s + t * t - 2 * phi * s * t, 0))

    return pa - pb - combine(pa - la, ub - pb), pa - pb + combine(ua - pa, pb - lb)


def as_cells(solved, k, random):
    """Each cell as if it were a task, with a task's solved repeats in random places."""
    places = random.permuted(np.broadcast_to(np.arange(k), (*solved.shape, k)), axis=2)
    return (places < solved[..., None]).reshape(len(solved), -1).astype(float)


def clustered(y):
    reach = z(0.05) * y.std(axis=1, ddof=1) / np.sqrt(y.shape[1])
    return y.mean(axis=1) - reach, y.mean(axis=1) + reach


def scores(solved, k):
    return [Score(int(count), k) for count in solved]


def covered(limits, truth):
    return np.mean((limits[0] <= truth + 1e-12) & (truth - 1e-12 <= limits[1]))


def coverage(random, studies, scenarios):
    """For each method, the coverage of the rate and of the difference in each scenario."""
    found = {}
    for tasks, k, correlation, rates, link in scenarios:
        a, b = draw(random, studies, tasks, k, correlation, rates, link)
        ours = padded_rate(a / k, k), padded_difference(a / k, b / k, k)
        for study in range(CHECKED):
            x, y = scores(a[study], k), scores(b[study], k)
            product = intervals.rate(x)[1:], intervals.difference(x, y)[1:]
            np.testing.assert_allclose(np.array(ours)[..., study], product, atol=1e-7)
        cells = as_cells(a, k, random), as_cells(b, k, random)
        methods = {
            "cells taken as independent": (padded_rate(cells[0], 1), padded_difference(*cells, 1)),
            "normal interval, clustered error": (clustered(a / k), clustered((a - b) / k)),
            "fixseal": ours,
        }
        for name, (rate, gap) in methods.items():
            found.setdefault(name, []).append((covered(rate, rates[0]), covered(gap, rates[0] - rates[1])))
    return {name: np.array(rows) for name, rows in found.items()}


def look(a, b, k, alpha):
    """Whether the interval lies above 0, whether the exact test agrees, and whether harm is shown."""
    low, high = padded_difference(a / k, b / k, k, alpha)
    agrees = np.zeros(len(a), bool)
    for study in np.flatnonzero(low > 0):
        agrees[study] = intervals.exact_p(scores(a[study], k), scores(b[study], k)) <= alpha
    return low > 0, agrees, high < 0


def false_keeps(random, studies, scenarios):
    """How often equal arms get KEEP under `better`, and by stopping at the first 95% interval above 0."""
    found = []
    for batches, size, k, rate in scenarios:
        a, b = draw(random, studies, batches * size, k, 0.3, (rate, rate), 0.8)
        kept, peeked, going = np.zeros(studies, bool), np.zeros(studies, bool), np.ones(studies, bool)
        for batch in range(1, batches + 1):
            x, y = a[:, : batch * size], b[:, : batch * size]
            _, keep, harm = look(x, y, k, level(batch, batches))
            for study in (*range(CHECKED), *np.flatnonzero(keep)[:CHECKED]):
                pairs = [(Side(int(s), k), Side(int(t), k)) for s, t in zip(x[study], y[study], strict=True)]
                done = [pairs[start : start + size] for start in range(0, len(pairs), size)]
                twin = "KEEP" if keep[study] else "REVERT" if harm[study] or batch == batches else "CONTINUE"
                np.testing.assert_equal(twin, decide(Rule(), done, batches).outcome)
            kept |= going & keep
            going &= ~(keep | harm)
            peeked |= padded_difference(x / k, y / k, k)[0] > 0
        found.append((kept.mean(), peeked.mean()))
    return np.array(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--studies", type=int, default=4000, help="for each scenario")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.studies < CHECKED:
        parser.error(f"--studies must be at least {CHECKED}")
    random = np.random.default_rng(options.seed)

    scenarios = list(itertools.product(TASKS, REPEATS, CORRELATIONS, RATES, LINKS))
    rows = [
        [name, *(f"{column.mean():.1%} / {column.min():.1%}" for column in found.T)]
        for name, found in coverage(random, options.studies, scenarios).items()
    ]
    print(f"Coverage of a 95% interval, mean / worst of {len(scenarios)} scenarios\n")
    print(table(["method", "rate", "difference"], rows))

    plans = list(itertools.product((1, 2, 3, 5), (12, 24, 100), (1, 3), (0.5, 0.75)))
    ways = "`better`", "stop at the first 95% interval above 0"
    found = false_keeps(random, options.studies, plans)
    rows = [
        [way, f"{column.mean():.1%} / {column.max():.1%}"] for way, column in zip(ways, found.T, strict=True)
    ]
    print(f"\nKEEP for equal arms, mean / worst of {len(plans)} scenarios\n")
    print(table(["rule", "false KEEP"], rows))
    print(f"\nA lead of 2 in 8 cells, for equal arms at 75% (exact): {lead_by_chance(2, 8, 0.75):.1%}")


if __name__ == "__main__":
    main()
