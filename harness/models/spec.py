"""Which model to call, where, and at what price."""

from typing import Any

from pydantic import NonNegativeFloat

from harness.records import Record


class Price(Record):
    """For a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None


class ModelSpec(Record):
    name: str
    """`PROVIDER/NAME`."""
    base_url: str | None = None
    key_env: str | None = None
    price: Price | None = None
    params: dict[str, Any] = {}

    def check(self) -> None:
        """Raise InputError, with no request made, if this model cannot be called from here."""
        raise NotImplementedError

    @property
    def priced(self) -> bool:
        """Whether replies will have a cost."""
        raise NotImplementedError
