"""Models over HTTP."""

from harness.models.base import ContextOverflow, Model, OutOfTime, ToolSpec
from harness.models.spec import ModelSpec, Price

__all__ = ["ContextOverflow", "Model", "ModelSpec", "OutOfTime", "Price", "ToolSpec", "connect"]


def connect(spec: ModelSpec) -> Model:
    from harness.models.client import Client  # httpx is slow to import

    return Client(spec)
