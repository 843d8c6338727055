"""What a server's answer means for the caller."""

from dataclasses import dataclass, field

from .errors import Rejected, Transient

RETRYABLE = frozenset({408, 429, 500, 502, 503, 504})


@dataclass(frozen=True)
class Response:
    status: int
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict)


def retry_after(response: Response) -> float | None:
    """The Retry-After header, if it is a whole number of seconds. Dates are not supported."""
    for name, value in response.headers.items():
        if name.lower() == "retry-after" and value.strip().isdecimal():
            return float(value)
    return None


def check(response: Response) -> Response:
    """Return a successful response, and raise the matching error for any other."""
    if response.status in RETRYABLE:
        raise Transient(f"status {response.status}", retry_after(response))
    if response.status >= 400:
        raise Rejected(response.status)
    return response
