"""Arithmetic on whole cents."""


def percent(cents: int, rate: int) -> int:
    """`rate` percent of an amount, rounded half up."""
    return (cents * rate + 50) // 100


def allocate(cents: int, weights: list[int]) -> list[int]:
    """Split an amount in proportion to the weights, without losing a cent.

    The odd cents go to the largest remainders, and on a tie to the earliest.
    """
    if not cents:
        return [0] * len(weights)
    whole = sum(weights)
    shares = [cents * weight // whole for weight in weights]
    neediest = sorted(range(len(weights)), key=lambda i: -(cents * weights[i] % whole))
    for index in neediest[: cents - sum(shares)]:
        shares[index] += 1
    return shares


def format_cents(cents: int) -> str:
    """123456 as `1,234.56`."""
    units, rest = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{units:,}.{rest:02}"
