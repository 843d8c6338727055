"""Work out when each plugin runs."""

from .plugin import CycleError, Plugin


def running_order(plugins: list[Plugin]) -> list[Plugin]:
    """Sort plugins by their rules, then by priority and name."""
    enabled = {plugin.name: plugin for plugin in plugins}
    waits_for: dict[str, set[str]] = {name: set() for name in enabled}
    for plugin in plugins:
        waits_for[plugin.name] = {name for name in (*plugin.after, *plugin.requires) if name in enabled}
        for name in plugin.before:
            if name in enabled:
                waits_for[name].add(plugin.name)

    order = []
    while waits_for:
        ready = [enabled[name] for name, others in waits_for.items() if not others]
        if not ready:
            raise CycleError("cannot order " + ", ".join(sorted(waits_for)))
        chosen = min(ready, key=lambda plugin: (plugin.priority, plugin.name))
        order.append(chosen)
        del waits_for[chosen.name]
        for others in waits_for.values():
            others.discard(chosen.name)
    return order
