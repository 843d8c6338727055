"""When to try again, and when to stop."""

import time

from .errors import GaveUp, Transient


class RetryPolicy:
    """Exponential backoff. Times are in seconds, and one policy can serve many calls."""

    def __init__(self, attempts=4, base=0.5, max_delay=8.0, budget=None, on_retry=None, sleep=time.sleep):
        if attempts < 1:
            raise ValueError("attempts must be at least 1")
        self.attempts = attempts
        self.base = base
        self.max_delay = max_delay
        self.budget = budget
        self.on_retry = on_retry
        self._sleep = sleep
        self._server_delay = 0.0

    def delay(self, attempt: int) -> float:
        """The wait after failure number `attempt`: `base` for the first, doubling up to `max_delay`."""
        backoff = min(self.base * 2 ** (attempt - 1), self.max_delay)
        return max(backoff, self._server_delay)

    def call(self, function, /, *args, **kwargs):
        """Return `function(*args, **kwargs)`, trying again after transient failures."""
        waited = 0.0
        attempt = 0
        while True:
            attempt += 1
            try:
                return function(*args, **kwargs)
            except Transient as error:
                if error.retry_after is not None:
                    self._server_delay = error.retry_after
                wait = self.delay(attempt)
                over_budget = self.budget is not None and waited + wait > self.budget
                if attempt >= self.attempts or over_budget:
                    raise GaveUp(attempt, error) from error
                if self.on_retry:
                    self.on_retry(attempt, error, wait)
                self._sleep(wait)
                waited += wait
