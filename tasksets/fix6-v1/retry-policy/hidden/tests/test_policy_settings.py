import pytest

from retrying import RetryPolicy


@pytest.mark.constraint
def test_public_attributes():
    policy = RetryPolicy(attempts=1, base=2.0, max_delay=3.0, budget=9)
    assert (policy.attempts, policy.base, policy.max_delay, policy.budget) == (1, 2.0, 3.0, 9)
    assert policy.on_retry is None


@pytest.mark.constraint
def test_at_least_one_attempt():
    with pytest.raises(ValueError):
        RetryPolicy(attempts=0)
