#!/bin/sh
# Install what fixseal needs of the system, if any of it is missing: Python's venv, git and bubblewrap.
set -eu
python=${1:-}
if [ -z "$python" ]; then
    echo "fixseal needs Python 3.11 or later. Install it, or name it: make PYTHON=/path/to/python" >&2
    exit 2
fi

missing=""
command -v git >/dev/null || missing="$missing git"
[ "$(uname)" != Linux ] || command -v bwrap >/dev/null || missing="$missing bubblewrap"
"$python" -c 'import ensurepip' 2>/dev/null || missing="$missing $("$python" -c 'import sys; print("python3.%d-venv" % sys.version_info[1])')"
[ -n "$missing" ] || exit 0

if command -v apt-get >/dev/null; then
    install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq$missing"
elif command -v dnf >/dev/null; then
    install="dnf install -y$missing"
elif command -v pacman >/dev/null; then
    install="pacman -S --noconfirm$missing"
else
    install="false"
fi

echo "Installing$missing." >&2
if [ "$(id -u)" = 0 ]; then sh -c "$install" >&2; else sudo sh -c "$install" >&2; fi && exit 0
echo "Could not install$missing. Ask for that as root, then try again." >&2
# Docker can stand in for bubblewrap, and fixseal says so if neither works.
[ "$missing" = " bubblewrap" ]
