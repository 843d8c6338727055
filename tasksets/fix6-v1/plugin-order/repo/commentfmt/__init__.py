"""Format plain-text comments as HTML."""

from .builtin import default_registry
from .config import from_config
from .pipeline import Pipeline
from .plugin import CycleError, Plugin, PluginError
from .registry import Registry

__all__ = ["CycleError", "Pipeline", "Plugin", "PluginError", "Registry", "default_registry", "from_config"]
