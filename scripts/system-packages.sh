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
    install=""
fi

if [ "$(id -u)" = 0 ]; then sudo=""; else sudo=sudo; fi
if [ -n "$install" ] && command -v "${sudo:-sh}" >/dev/null; then
    echo "Installing$missing." >&2
    $sudo sh -c "$install" >&2 && exit 0
fi
echo "Could not install$missing. Have root do that${install:+, with: $install}" >&2
# Docker can stand in for bubblewrap, and fixseal says so if neither works.
[ "$missing" = " bubblewrap" ]
