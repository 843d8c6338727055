"""The ways in which a call can fail."""


class Transient(Exception):
    """A failure that may go away. `retry_after` is the wait that the server asked for, in seconds."""

    def __init__(self, message: str, retry_after: float | None = None):
        super().__init__(message)
        self.retry_after = retry_after


class Rejected(Exception):
    """The server refused the request, and would refuse it again."""

    def __init__(self, status: int):
        super().__init__(f"rejected with status {status}")
        self.status = status


class GaveUp(Exception):
    """The policy ran out of attempts or of budget. `last` is the final failure."""

    def __init__(self, attempts: int, last: Transient):
        super().__init__(f"gave up after {attempts} attempts: {last}")
        self.attempts = attempts
        self.last = last
