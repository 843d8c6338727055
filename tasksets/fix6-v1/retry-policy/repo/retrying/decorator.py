"""Retries as a decorator."""

from functools import wraps

from .policy import RetryPolicy


def retry(policy: RetryPolicy):
    """Send every call of the decorated function through `policy`."""

    def decorate(function):
        @wraps(function)
        def wrapper(*args, **kwargs):
            return policy.call(function, *args, **kwargs)

        return wrapper

    return decorate
