"""A real sshd on loopback, with keys and settings of its own. Standard library only.

with Sshd(folder) as sshd:
    key = new_key(folder / "runner")
    sshd.authorize(f'restrict,command="sealer serve" {public(key)}')
    os.environ["FIXSEAL_SSH_COMMAND"] = sshd.client(key)
    vault = open_vault(sshd.address())

Started by root it lets any user in; started by another user, only that one.
"""

import os
import pwd
import shlex
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

PROGRAM = shutil.which("sshd", path="/usr/sbin:/usr/local/sbin:/usr/bin")
"""None if it is not installed. sshd must be started by its full path."""


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", path.name, "-f", path], check=True)
    return path


def public(key):
    return Path(f"{key}.pub").read_text().strip()


class Sshd:
    """`env` is set in every session. With `homes`, keys are in each user's ~/.ssh/authorized_keys."""

    def __init__(self, folder, env=None, homes=False):
        self.folder = folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self.port, self._process = None, None
        self._host_key, self._log = new_key(folder / "host_key"), folder / "sshd.log"
        self._authorized = folder / "authorized_keys"
        self._options = [
            f'HostKey="{self._host_key}"',
            "PidFile=none",
            "UsePAM=no",
            "PasswordAuthentication=no",
            "KbdInteractiveAuthentication=no",
            "Subsystem=sftp internal-sftp",
        ]
        if not homes:
            self._options += [f'AuthorizedKeysFile="{self._authorized}"', "StrictModes=no"]
        if env:
            self._options.append("SetEnv=" + " ".join(f'"{name}={value}"' for name, value in env.items()))

    def __enter__(self):
        for _ in range(5):  # another process may take the port before sshd does
            with socket.create_server(("127.0.0.1", 0)) as probe:
                self.port = probe.getsockname()[1]
            with suppress(ChildProcessError):
                self.start()
                (self.folder / "known_hosts").write_text(self.known_host + "\n")
                return self
        raise ChildProcessError(self._log.read_text())

    def __exit__(self, *_):
        self.stop()

    def start(self):
        if os.getuid() == 0:
            os.makedirs("/run/sshd", mode=0o755, exist_ok=True)
        self._log.write_text("")
        options = [f"-o{option}" for option in (*self._options, f"ListenAddress=127.0.0.1:{self.port}")]
        command = [PROGRAM, "-D", "-f", os.devnull, "-E", self._log, *options]
        self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        while "Server listening" not in self._log.read_text():
            if self._process.poll() is not None:
                raise ChildProcessError(self._log.read_text())
            time.sleep(0.01)

    def stop(self):
        """End the server, and all that it started."""
        if self._process.poll() is None:
            started = self._descendants()
            self._process.kill()
            self._process.wait()
            _kill(started)

    def authorize(self, line):
        with self._authorized.open("a") as file:
            file.write(line.strip() + "\n")

    @property
    def known_host(self):
        """The line of known_hosts for this server."""
        return f"[127.0.0.1]:{self.port} {public(self._host_key)}"

    @property
    def logins(self):
        """How many there have been since the last start."""
        return self._log.read_text().count("Accepted publickey")

    def address(self, user=None):
        return f"ssh://{user or pwd.getpwuid(os.getuid()).pw_name}@127.0.0.1:{self.port}"

    def client(self, key, known_hosts=None, config=os.devnull):
        """A value for FIXSEAL_SSH_COMMAND that uses nothing of the user's own."""
        known = f'UserKnownHostsFile="{known_hosts or self.folder / "known_hosts"}"'
        options = (known, "GlobalKnownHostsFile=none", "IdentitiesOnly=yes", "IdentityAgent=none")
        return shlex.join(["ssh", "-F", str(config), "-i", str(key), *(f"-o{option}" for option in options)])

    def workers(self):
        """The ids of the `sealer serve` processes under this server."""
        return [pid for pid, words in self._descendants().items() if "serve" in words]

    def kill_workers(self):
        """Returns how many there were."""
        return _kill(self.workers())

    def drop_connections(self):
        """Returns how many processes served them. Their workers live on until they notice."""
        return _kill([pid for pid, words in self._descendants().items() if words[0].startswith("sshd")])

    def _descendants(self):
        """Each one's command line, by its id."""
        children = {}
        for path in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                parent = int((path / "stat").read_bytes().rpartition(b")")[2].split()[1])
                words = os.fsdecode((path / "cmdline").read_bytes()).split("\0")
                children.setdefault(parent, {})[int(path.name)] = words
        found, pending = {}, [self._process.pid]
        while pending:
            below = children.get(pending.pop(), {})
            found |= below
            pending += below
        return found


def _kill(pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return len(pids)
