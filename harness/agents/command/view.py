"""What of the host an arm's program sees: worked out from its command line, mounts and state."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness.agents.command.folders import Contents, Guard
from harness.agents.command.inside import FOLDER, HOME, MAX_DISK, STATE_SOURCE
from harness.errors import InputError
from harness.records import Record
from harness.sandbox import mounts
from harness.sandbox.runtime import INTERPRETER, PYTHON

_OWN_PYTHON = ("python", "python3", f"python{PYTHON}")
_SYSTEM_PATH = (f"{FOLDER}/bin", "/usr/local/bin", "/usr/bin", "/bin")
_SYSTEM = tuple(map(Path, mounts.SYSTEM))
_NETWORK = (
    *("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/gai.conf", "/etc/services"),
    *("/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates"),
    *("/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/pki/tls/openssl.cnf", "/etc/pki/ca-trust"),
    *("/etc/crypto-policies", "/usr/local/share/ca-certificates"),
    str(INTERPRETER.parent.parent / "ssl"),  # conda's certificates
)


class View(Record):
    """Everything lies at its path on the host, because virtual environments cannot be moved."""

    base: Path
    program: Path
    files: dict[str, Path]
    """What is mounted and hashed, by a name that does not depend on where `base` lies."""
    state: Path | None
    support: tuple[Path, ...]
    """Interpreters and their libraries. They count as system folders."""
    links: dict[Path, str]
    empty: tuple[Path, ...]
    """Folders that paths lead through, such as `sub` in `sub/../agent.py`."""
    masked: tuple[Path, ...]
    private: tuple[Path, ...]
    path: tuple[str, ...]

    def hashes(self) -> dict[str, str]:
        files = self.files | ({"state": self.state} if self.state else {})
        return {name: Contents(path).digest() for name, path in files.items()}

    def arguments(self) -> list[str]:
        """For bubblewrap. Whatever is not mounted is writable, and lies in memory."""
        words = [*_scratch("/"), "--perms", "1777", "--dir", "/tmp"]
        words += mounts.system(self.private, (*_NETWORK, *map(str, self.support)))
        for folder in (self.base, *self.empty):
            words += [] if self._copied(folder) else ["--dir", str(folder)]
        roots = sorted(set(self.files.values()))
        for root in roots:
            if not _within(root.parent, roots) and not self._copied(root):
                words += mounts.bind(root)
        if not self.state:
            words += ["--dir", HOME]
        elif _within(self.state.parent, roots):  # a mount is read-only, so no link can be put there
            words += [*_scratch(str(self.state)), "--symlink", str(self.state), HOME]
        else:
            words += ["--dir", HOME, "--symlink", HOME, str(self.state)]
        words += mounts.bind(self.state, STATE_SOURCE) if self.state else []
        for folder in self.masked:
            words += [] if self._copied(folder) else ["--tmpfs", str(folder), "--remount-ro", str(folder)]
        own = {Path(FOLDER, "bin", name): str(INTERPRETER) for name in _OWN_PYTHON}
        for link, target in (self.links | own).items():
            words += ["--symlink", target, str(link)]
        return [*words, "--proc", "/proc", "--dev", "/dev", *_scratch("/dev/shm"), "--remount-ro", "/dev"]

    def _copied(self, path: Path) -> bool:
        return bool(self.state and path.is_relative_to(self.state))


def _scratch(folder: str) -> list[str]:
    return ["--size", str(MAX_DISK), "--perms", "0777", "--tmpfs", folder]


def survey(
    command: Sequence[str], listed: Sequence[str], state: str | None, base: Path, private: Sequence[Path]
) -> View:
    """Raises InputError if something is missing or private."""
    found = _Survey(base.resolve(), Guard(private))
    if state:
        found.add_state(state)
    for mount in listed:
        folder = found.locate(mount)
        found.add(folder, f"The mount `{mount}`")
        found.path += [str(folder / "bin")] if (folder / "bin").is_dir() else []
    program = found.find(command[0])
    found.add_program(program, f"The program `{command[0]}`")
    for word in command[1:]:
        for name in {word, word.partition("=")[2]} - {""}:
            if os.path.isfile(file := found.base / name) and not file.is_relative_to("/proc"):
                found.add(file, f"`{name}` in the command")
    shown = [*found.files.values(), *_SYSTEM, *map(Path, _NETWORK), *found.support]
    shown += [found.state] if found.state else []
    return View(
        base=found.base,
        program=program,
        files=found.files,
        state=found.state,
        support=tuple(found.support),
        links={link: target for link, target in found.links.items() if not _within(link, shown)},
        empty=tuple(found.empty),
        masked=tuple(found.masked),
        private=tuple(found.guard.private),
        path=(*found.path, *_SYSTEM_PATH),
    )


class _Survey:
    def __init__(self, base: Path, guard: Guard) -> None:
        self.base, self.guard = base, guard
        self.files: dict[str, Path] = {}
        self.state: Path | None = None
        self.support: list[Path] = []
        self.links: dict[Path, str] = {}
        self.empty: list[Path] = []
        self.masked: list[Path] = []
        self.path: list[str] = []

    def locate(self, written: str) -> Path:
        return self.base / os.path.expanduser(written)

    def add_state(self, written: str) -> None:
        label = f"The state `{written}`"
        contents = self.guard.admit(self.locate(written), label)
        if not contents.root.is_dir():
            raise InputError(f"{label} is not a folder.")
        if sum(info.st_size for info in contents.entries.values()) > MAX_DISK // 2:
            raise InputError(f"{label} is larger than the limit of {MAX_DISK >> 21} MB. Mount the rest.")
        self.state = contents.root
        self.masked += [STATE_SOURCE / folder.relative_to(self.state) for folder in contents.masked]
        self.links |= _links(self.locate(written))

    def add(self, path: Path, label: str) -> None:
        self.links |= _links(path)
        self.empty += [Path(os.path.realpath(step.parent)) for step in path.parents if step.name == ".."]
        if _within(Path(os.path.realpath(path)), list(self.files.values())) and path.exists():
            return
        contents = self.guard.admit(path, label)
        inside = path.is_relative_to(self.base)
        name = os.path.relpath(path, self.base) if inside else f".../{contents.root.name}"
        while name in self.files or name == "state":
            name += "'"
        self.files[name] = contents.root
        self.masked += contents.masked
        if (path / "pyvenv.cfg").is_file() and (path / "bin/python").exists():
            self.add_program(path / "bin/python", f"{label}, through its Python,", interpreter=True)

    def find(self, name: str) -> Path:
        """A path is taken as written. A bare name is sought in the mounts' `bin`, and then on PATH."""
        if "/" in name:
            if not (program := self.locate(name)).is_file():
                raise InputError(f"The program {program} does not exist. Paths are relative to {self.base}.")
            if not os.access(program, os.X_OK):
                raise InputError(f"The program {program} is not executable: run `chmod +x` on it.")
            return program
        if found := shutil.which(name, path=os.pathsep.join(self.path)):
            return Path(found)
        if name in _OWN_PYTHON:
            return INTERPRETER
        # A version manager's shim needs the user's home and shell, and has neither inside.
        folders = [folder for folder in os.get_exec_path() if Path(folder).name != "shims"]
        if not (found := shutil.which(name, path=os.pathsep.join(folders))):
            hint = f"Write `./{name}`." if (self.base / name).is_file() else "Install it, or give its path."
            raise InputError(f"The program `{name}` is not on PATH, or only as a shim. {hint}")
        return Path(found).absolute()

    def add_program(self, program: Path, label: str, interpreter: bool = False) -> None:
        """The program, the installation that it is part of, and whatever its `#!` line names."""
        real = program.resolve()
        self.links |= _links(program)
        if installation := _installation(program):
            self.add(installation, label)
        if real == INTERPRETER:
            return
        if not (interpreter and _within(real, _SYSTEM)):
            self.add(program, label)
        library = real.parent.parent / "lib"
        if real.name.startswith("python") and any(library.glob("python*/os.py")):
            self.support += [library, library.with_name("ssl")]
        if not interpreter and (name := _interpreter(real)):
            try:
                found = self.find(name)
            except InputError as error:
                raise InputError(f"{label} needs `{name}`, by its first line. {error}") from None
            self.add_program(found, f"{label}, through `{name}`,", interpreter=True)
            if "/" not in name and found != INTERPRETER and not _within(found, _SYSTEM):
                self.path.append(str(found.parent))


def _within(path: Path, folders: Sequence[Path]) -> bool:
    return any(map(path.is_relative_to, folders))


def _links(path: Path, hops: int = 40) -> Iterator[tuple[Path, str]]:
    """Every link that is passed on the way to `path`."""
    for step in (*reversed(path.parents), path):
        if hops and os.path.islink(step):
            link = Path(os.path.realpath(step.parent), step.name)
            yield link, os.readlink(link)
            yield from _links(link.parent / os.readlink(link), hops - 1)


def _installation(program: Path) -> Path | None:
    """The virtual environment or npm installation without which a program does not run."""
    for step in (program, program.resolve()):
        if (step.parent.parent / "pyvenv.cfg").is_file():
            return step.parent.parent
    parts = program.resolve().parts
    if "node_modules" not in parts:
        return None
    end = parts.index("node_modules") + 1
    if parts[end - 2] == "lib":  # a global package holds its own dependencies
        end += 2 if parts[end].startswith("@") else 1
    return Path(*parts[:end])


def _interpreter(script: Path) -> str | None:
    with script.open("rb") as file:
        line = os.fsdecode(file.readline(256))
    if line.startswith("\ufeff#!") or (line.startswith("#!") and line.endswith("\r\n")):
        raise InputError(
            f"{script}: Linux cannot read its `#!` line. Save it with LF line ends and no byte-order mark, "
            "or name its interpreter in the command."
        )
    words = line[2:].split() if line.startswith("#!") else []
    if words and Path(words[0]).name == "env":
        words = [word for word in words[1:] if not word.startswith("-") and "=" not in word]
    return words[0] if words else None
