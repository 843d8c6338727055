"""Retries for calls to flaky services."""

from .client import Client
from .decorator import retry
from .errors import GaveUp, Rejected, Transient
from .policy import RetryPolicy
from .responses import Response
from .stats import RetryStats

__all__ = ["Client", "GaveUp", "Rejected", "Response", "RetryPolicy", "RetryStats", "Transient", "retry"]
