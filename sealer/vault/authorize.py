"""The line of authorized_keys that binds a runner's key to the worker."""

import os
import re
import shlex
from pathlib import Path

from harness.errors import InputError
from harness.files import read_text
from harness.sandbox import choose

# sshd starts a command without the owner's environment, and these say where gradings run.
_SETTINGS = (
    *("DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"),
    *("FIXSEAL_BASE_IMAGE", "FIXSEAL_HOME"),
)


def authorized_line(key: Path, file: Path, sealer: Path, vault: str, sandbox: str | None) -> str:
    """Text to append to `file`, the owner's authorized_keys."""
    text = read_text(key).strip()
    if not (found := re.fullmatch(r"(?:ssh|ecdsa|sk)-[\w@.-]+\s(AAAA[\w+/=]+)([ \t].*)?", text)):
        raise InputError(f"{key} is not one OpenSSH public key. Give the file that ends in .pub.")
    if "-cert-" in text.split()[0]:
        raise InputError(f"{key} is a certificate, which authorized_keys cannot hold. Give the plain key.")
    settings = [f"{name}={os.environ[name]}" for name in _SETTINGS if os.environ.get(name)]
    command = ["env"] * bool(settings) + [*settings, str(sealer), "serve", "--vault", vault]
    quoted = shlex.join(command + (["--sandbox", choose(sandbox)] if sandbox else [])).replace('"', '\\"')
    if not quoted.isprintable():
        raise InputError(f"authorized_keys cannot hold {quoted!r}. Use a path without control characters.")
    line = f'restrict,command="{quoted}" {text}'

    held = file.read_text(errors="replace") if file.exists() else ""
    for number, other in enumerate(held.splitlines(), 1):
        if found[1] in other and not other.lstrip().startswith("#") and other != line:
            raise InputError(
                f"Line {number} of {file} has this key already, and sshd would obey that line, not this one. "
                "Delete it, or make the runner a key of its own with ssh-keygen."
            )
    # After a last line without its end, this one would be that key's comment.
    return line if held.endswith("\n") or not held else "\n" + line
