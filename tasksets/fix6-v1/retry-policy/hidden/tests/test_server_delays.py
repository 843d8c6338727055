import pytest

from retrying import Client, GaveUp, Rejected, Response, RetryPolicy, Transient


def failing(*hints):
    """A function that fails once for each hint, and then works."""
    pending = list(hints)

    def function():
        if pending:
            raise Transient("busy", pending.pop(0))
        return "done"

    return function


def waits_of(*hints, kind=RetryPolicy, **options):
    waits = []
    assert kind(sleep=waits.append, **options).call(failing(*hints)) == "done"
    return waits


def test_next_request_is_not_slowed():
    replies = iter([Response(429, headers={"Retry-After": "30"}), Response(200), Response(503), Response(200)])
    waits = []
    client = Client(lambda path: next(replies), RetryPolicy(sleep=waits.append))
    client.get("/stock/1")
    client.get("/stock/2")
    assert waits == [30.0, 0.5]


def test_next_failure_of_the_same_call_is_not_slowed():
    assert waits_of(30, None, 5) == [30, 1.0, 5]


def test_the_longer_wait_wins():
    assert waits_of(0, 0.25, 20) == [0.5, 1.0, 20]


def test_schedule_is_unchanged_by_an_earlier_call():
    policy = RetryPolicy(sleep=[].append)
    policy.call(failing(30))
    assert [policy.delay(n) for n in range(1, 7)] == [0.5, 1.0, 2.0, 4.0, 8.0, 8.0]


def test_giving_up_does_not_slow_the_next_call():
    waits = []
    policy = RetryPolicy(budget=10, sleep=waits.append)
    with pytest.raises(GaveUp):
        policy.call(failing(30))
    assert policy.call(failing(None)) == "done"
    assert waits == [0.5]


def test_budget_can_be_spent_exactly():
    assert waits_of(3, 4, budget=7) == [3, 4]
    with pytest.raises(GaveUp):
        waits_of(3, 4, budget=6.5)


@pytest.mark.constraint
def test_subclasses_keep_their_schedule():
    class Linear(RetryPolicy):
        def delay(self, attempt):
            return 3.0 * attempt

    assert waits_of(None, None, None, kind=Linear) == [3.0, 6.0, 9.0]


@pytest.mark.constraint
def test_subclasses_can_build_on_the_default_schedule():
    class Padded(RetryPolicy):
        def delay(self, attempt):
            return super().delay(attempt) + 0.25

    assert waits_of(None, None, kind=Padded) == [0.75, 1.25]
    assert waits_of(30, kind=Padded)[0] >= 30


@pytest.mark.constraint
def test_positional_arguments_and_hook():
    events = []
    policy = RetryPolicy(3, 2.0, 3.0, 60, lambda n, error, wait: events.append((n, str(error), wait)), events.append)
    assert policy.delay(attempt=2) == 3.0
    policy.call(failing(None, 30))
    assert events == [(1, "busy", 2.0), 2.0, (2, "busy", 30), 30]


@pytest.mark.constraint
def test_gave_up_carries_the_last_failure():
    with pytest.raises(GaveUp) as caught:
        waits_of(1, 2, 3, attempts=3)
    assert (caught.value.attempts, caught.value.last.retry_after) == (3, 3)


@pytest.mark.constraint
def test_other_errors_pass_through():
    with pytest.raises(Rejected):
        Client(lambda path: Response(403)).get("/")
