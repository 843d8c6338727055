"""Read a site's configuration: `plugins = a, b` lines and `#` comments."""

from .builtin import default_registry
from .pipeline import Pipeline
from .plugin import PluginError
from .registry import Registry


def from_config(text: str, registry: Registry | None = None) -> Pipeline:
    """Build the pipeline that a configuration describes. Several `plugins` lines add up."""
    names = []
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.partition("#")[0].strip()
        if not line:
            continue
        key, equals, value = line.partition("=")
        if key.strip() != "plugins" or not equals:
            raise PluginError(f"line {number}: expected 'plugins = ...'")
        names += value.replace(",", " ").split()
    return Pipeline(registry or default_registry(), names)
