"""A client that retries over any transport."""

from collections.abc import Callable

from .errors import Transient
from .policy import RetryPolicy
from .responses import Response, check


class Client:
    """`transport` takes a path and makes one request."""

    def __init__(self, transport: Callable[[str], Response], policy: RetryPolicy | None = None):
        self._transport = transport
        self.policy = policy or RetryPolicy()

    def get(self, path: str) -> Response:
        """Fetch a path. Timeouts and dropped connections count as transient."""
        return self.policy.call(self._once, path)

    def _once(self, path: str) -> Response:
        try:
            return check(self._transport(path))
        except (ConnectionError, TimeoutError) as error:
            raise Transient(f"{path}: {error}") from error
