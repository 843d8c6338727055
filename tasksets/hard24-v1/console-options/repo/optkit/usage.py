"""Help text."""

_PLACEHOLDERS = {"value": " VALUE", "flag": "", "list": " VALUE...", "pairs": " KEY=VALUE..."}


def _row(option):
    names = f"-{option.short}, --{option.name}" if option.short else f"--{option.name}"
    notes = [option.help] if option.help else []
    if option.required:
        notes.append("(required)")
    elif option.default and isinstance(option.default, str | int | float | list | dict):
        notes.append(f"(default: {option.default})")
    if option.env:
        notes.append(f"[${option.env}]")
    return names + _PLACEHOLDERS[option.kind], " ".join(notes)


def _table(title, rows):
    width = max((len(left) for left, _ in rows), default=0)
    body = [f"  {left:<{width}}  {right}".rstrip() for left, right in rows]
    return ["", title, *body] if rows else []


def format_help(command):
    """The help page of a command."""
    lines = [f"usage: {' '.join(command.path)} [options]" + (" COMMAND" if command.children else "")]
    lines += _table("options:", [_row(option) for option in command.visible().values()])
    lines += _table("commands:", [(child.name, child.help) for child in command.children.values()])
    return "\n".join(lines) + "\n"
