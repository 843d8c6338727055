"""Counters for dashboards."""

from dataclasses import dataclass

from .errors import Transient


@dataclass
class RetryStats:
    """Pass one as `on_retry` to count a policy's retries and the seconds they cost."""

    retries: int = 0
    waited: float = 0.0

    def __call__(self, attempt: int, error: Transient, wait: float) -> None:
        self.retries += 1
        self.waited += wait
