"""How many tasks a difference needs, and the smallest difference that a number of tasks can show.

`psi` is the mean squared difference between the arms on a task. With one repeat, that is the share
of tasks on which they disagree.
"""

import math
from statistics import NormalDist

from harness.errors import InputError
from runner.stats.intervals import ALPHA

_FEWEST = 6
"""With fewer tasks the exact test cannot reach 0.05, whatever the normal approximation says."""


def tasks_needed(difference: float, psi: float, power: float = 0.8, repeats: int = 1) -> int:
    if not difference >= 1e-6:
        raise InputError(f"A difference of {difference:g} cannot be shown. Give one like 0.1 for 10 points.")
    if not difference <= (largest := _largest(psi, repeats)) + 1e-9:
        raise InputError(
            f"Arms that disagree by {psi:.3g} differ by at most {largest:.3g}, not by {difference:g}. "
            "Give the difference as a fraction, such as 0.1 for 10 points, or raise --disagreement."
        )
    return max(math.ceil(_size(difference, psi, power) - 1e-9), _FEWEST)


def smallest_difference(tasks: int, psi: float, power: float = 0.8, repeats: int = 1) -> float | None:
    """None if so few tasks can show no difference at all."""
    low, high = 0.0, _largest(psi, repeats)
    if high < 1e-6 or tasks < _FEWEST or _size(high, psi, power) > tasks:
        return None
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _size(middle, psi, power) > tasks else (low, middle)
    return high


def _largest(psi: float, repeats: int) -> float:
    """A task's difference is 0 or at least 1/repeats, which bounds the mean by the mean square."""
    if not 0 <= psi <= 1:
        raise InputError(f"A disagreement is a share from 0 to 1, not {psi:g}.")
    return min(psi * repeats, math.sqrt(psi))


def _size(difference: float, psi: float, power: float) -> float:
    if not 0.5 <= power < 1:
        raise InputError(f"Power is a chance from 0.5 to below 1, not {power:g}.")
    z = NormalDist().inv_cdf
    needed = z(1 - ALPHA / 2) * math.sqrt(psi) + z(power) * math.sqrt(max(psi - difference**2, 0))
    return (needed / difference) ** 2
