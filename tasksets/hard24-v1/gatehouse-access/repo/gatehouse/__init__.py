"""Decides who may do what, and where."""

from .errors import PolicyError
from .loader import load
from .policy import Decision, Policy

__all__ = ["Decision", "Policy", "PolicyError", "load"]
