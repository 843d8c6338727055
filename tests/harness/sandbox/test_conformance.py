"""What every sandbox must do. `test_as_another_user.py` runs this file again without root."""

import os
import secrets
import shlex
import socket
import subprocess
import sys
import sysconfig
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness.files import INSTALLED, home
from harness.guest.folder import MAX_BYTES
from harness.sandbox import SandboxSpec, sandbox
from harness.sandbox.runtime import INTERPRETER, SITE
from harness.tree import File, Tree
from tests.support.processes import running, until


def python(code):
    return f"python - <<'END'\n{textwrap.dedent(code)}\nEND"


def unique_sleep():
    return f"9999.{secrets.randbelow(10**12):012}"


def test_a_command_line_works_as_a_programmer_types_it(box):
    tree = Tree.of({"test_a.py": "def test_a(): pass\n"})
    outcome = box.run(
        tree, "X=1 PYTHONPATH=. python -m pytest -q | tail -1 && [[ -f test_a.py ]]; exit 7", 60
    )
    assert outcome.status == 7
    assert outcome.output.startswith("1 passed")


def test_each_command_is_a_fresh_shell_at_the_root(sh):
    sh("mkdir sub; cd sub; export LEFT=over; umask 077")
    assert sh('pwd; echo "[$LEFT]"; umask').output == "/repo\n[]\n0022\n"


def test_a_tree_goes_in_and_comes_back_byte_for_byte(box):
    files = {
        "crlf é.txt": File(b"a\r\nb"),
        "bin/run": File(b"#!/bin/sh\necho ran\n", "exec"),
        "all": File(bytes(range(256))),
        "empty/__init__.py": File(b""),
        "link": File(b"bin/run", "link"),
        ".gitignore": File(b"*\n"),
    }
    outcome = box.run(Tree(files), "./link; mkdir copy; cp -a .gitignore [a-b]* crlf* empty link copy/", 60)
    assert outcome.output == "ran\n"
    assert dict(box.tree) == files | {f"copy/{path}": file for path, file in files.items()}


def test_only_changes_travel_back(box):
    tree = Tree.of({"a": "1", "b": "2", "c": "3", "d/e": "4"})
    outcome = box.run(tree, "printf 9 > a; rm b; chmod +x c; rm -r d; printf 5 > d; touch -c a c", 60)
    assert outcome.changes == {
        "a": File(b"9"),
        "b": None,
        "c": File(b"3", "exec"),
        "d/e": None,
        "d": File(b"5"),
    }
    assert box.run(box.tree, "cat a; touch a", 60).changes == {}


def test_a_change_that_keeps_size_and_times_is_seen(box):
    box.run(Tree.of({"a": "1"}), "sleep 0.1", 60)
    box.run(box.tree, "cp -p a /tmp/a; printf 2 > a; touch -r /tmp/a a", 60)
    assert box.tree["a"].data == b"2"


def test_what_cannot_be_in_a_tree_is_left_out_and_named(sh, box):
    outcome = sh(
        "echo x > kept; ln -s kept near; ln -s /repo/kept far; ln -s /etc/passwd out; "
        "ln -s ../x up; mkfifo pipe;"
        "mkdir .git env __pycache__; touch .git/HEAD env/pyvenv.cfg env/x __pycache__/x.pyc y.pyc $'\\xff'"
    )
    assert dict(box.tree) == {
        "kept": File(b"x\n"),
        "near": File(b"kept", "link"),
        "far": File(b"kept", "link"),
    }
    assert set(outcome.left_out) == {"out", "up", "pipe", ".git", "env", "?"}


def test_a_file_written_over_a_link_or_a_pipe_replaces_it(sh, box):
    sh("mkdir /tmp/elsewhere; ln -s /tmp/elsewhere folder; mkfifo pipe")
    tree = box.tree.changed(Tree.of({"folder/a": "1", "pipe": "2"}))
    assert box.run(tree, "cat folder/a pipe; ls /tmp/elsewhere", 60).output == "12"


def test_permissions_cannot_hide_a_tree(sh, box):
    sh("mkdir d; echo x > d/f; chmod 0 d/f d .")
    assert dict(box.tree) == {"d/f": File(b"x\n")}


def test_an_oversized_tree_is_not_kept_until_it_shrinks(sh, box):
    assert "64 MB" in sh(f"echo x > small; truncate -s {MAX_BYTES + 1} big").too_large
    assert dict(box.tree) == {}
    assert sh("rm big").too_large is None
    assert list(box.tree) == ["small"]


def test_stale_bytecode_is_never_used(box):
    box.run(
        Tree.of({"m.py": "x = 1\n"}), "python -m compileall -q --invalidation-mode unchecked-hash m.py", 60
    )
    assert box.run(Tree.of({"m.py": "x = 2\n"}), "python -c 'import m; print(m.x)'", 60).output == "2\n"


def test_a_child_that_ignores_sigterm_and_holds_stdout_ends_with_its_command(sh):
    marker = unique_sleep()
    outcome = sh(f"(trap '' TERM HUP; exec setsid sleep {marker}) & sleep 0.2; cat /proc/[0-9]*/comm")
    assert (outcome.status, outcome.limit) == (0, None)
    assert "sleep" in outcome.output
    assert not running(marker)


@pytest.mark.parametrize("command", ["sleep 1000", "while :; do :; done", "kill -STOP $$"])
def test_a_command_ends_at_its_time_limit_and_the_box_goes_on(sh, command):
    outcome = sh(f"echo before; {command}", 0.3)
    assert (outcome.limit, outcome.output) == ("time", "before\n")
    assert sh("echo after").output == "after\n"


@pytest.mark.parametrize(("code", "error"), [("input()", "EOFError"), ("breakpoint(); 1", "BdbQuit")])
def test_asking_for_input_fails_at_once(sh, code, error):
    outcome = sh(f"python -c 'def f():\n  {code}\n  pass\nf()'")
    assert outcome.limit is None
    assert error in outcome.output or "Quit" in outcome.output


def test_long_output_keeps_its_head_and_tail(sh):
    output = sh("echo first; yes | head -c 200000000; echo; echo last").output
    assert output.startswith("first\n") and output.endswith("last\n")
    assert "bytes left out" in output
    assert len(output) < 17_000


def test_output_need_not_be_text(sh):
    assert sh(r"printf 'a\xff\0b'").output == "a\ufffd\0b"


def test_a_server_on_the_hosts_loopback_is_out_of_reach(sh):
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
        outcome = sh(python(f"import socket; socket.create_connection({server.getsockname()}, 5)"))
    assert "ConnectionRefusedError" in outcome.output


def test_the_only_network_is_the_boxs_own_loopback(sh):
    code = """
        import socket
        server = socket.create_server(("localhost", 0))
        socket.create_connection(server.getsockname())
        print(len(open("/proc/net/route").readlines()[1:]))
    """
    assert sh(python(code)).output == "0\n"


def test_there_are_no_privileges(sh):
    output = sh("id -u; grep -E 'CapEff|CapPrm|NoNewPrivs' /proc/self/status").output
    assert output.split() == ["65534", "CapPrm:", "0" * 16, "CapEff:", "0" * 16, "NoNewPrivs:", "1"]
    assert sh("unshare --user true").status != 0


@pytest.mark.parametrize("folder", ["/", "/usr/bin", "/etc", "/dev", "/runtime", "/guest"])
def test_system_folders_are_read_only(sh, folder):
    assert sh(f"test -d {folder}").status == 0
    assert sh(f"touch {folder}/new").status != 0


def test_nothing_of_the_host_is_in_sight(sh, tmp_path, kind):
    private = [tmp_path, INSTALLED, home(), Path(sysconfig.get_path("purelib")), Path("/etc/ssh")]
    if kind == "bubblewrap":  # an image has its own
        private += [Path(sys.base_prefix, SITE), Path("/usr/lib/python3/dist-packages")]
    assert sh(f"find {' '.join(map(str, private))} -type f 2>/dev/null").output == ""
    assert "ModuleNotFoundError" in sh("python -c 'import pydantic'").output


def test_the_hosts_environment_stays_outside(kind, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "marker-in-the-environment")
    started_now = sandbox(SandboxSpec(kind=kind, hash_seed=77))
    with started_now.open() as box:
        output = box.run(Tree(), "env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline", 60).output
    assert "PYTHONHASHSEED=77" in output
    assert "marker" not in output


def test_hash_seed_locale_and_time_zone_are_fixed(boxes):
    code = "import locale, time; print(list(set('abcdefgh')), locale.getencoding(), time.tzname[0])"
    outputs = set()
    for _ in range(2):
        with boxes.open() as box:
            outputs.add(box.run(Tree(), python(code), 60).output)
    assert len(outputs) == 1
    assert outputs.pop().endswith("UTF-8 UTC\n")


def test_one_process_cannot_pass_the_memory_limit(sh):
    assert "MemoryError" in sh(python("x = bytearray(400 << 20)")).output


def test_many_processes_cannot_pass_the_memory_limit_together(sh):
    hog = "python -c 'import time; x = b\"x\" * (120 << 20); time.sleep(100)'"
    assert sh(f"for i in 1 2 3 4; do {hog} & done; wait").limit == "memory"
    assert sh("echo alive").output == "alive\n"


def test_memory_cannot_be_held_where_no_process_is_charged_for_it(sh):
    code = """
        import ctypes, os
        ctypes.CDLL(None, use_errno=True).memfd_create(b"x", 0)
        print(os.strerror(ctypes.get_errno()))
    """
    assert "not implemented" in sh(python(code)).output


def test_processes_are_limited_for_each_box(sh, boxes):
    code = """
        import os, time
        count = 0
        try:
            while count < 500:
                if not os.fork():
                    time.sleep(100)
                count += 1
        except OSError:
            print(count)
            time.sleep(1)
    """
    with ThreadPoolExecutor() as pool, boxes.open() as other:
        counts = pool.submit(sh, python(code)), pool.submit(other.run, Tree(), python(code), 60)
        assert all(30 < int(count.result().output) < 40 for count in counts)


@pytest.mark.parametrize("folder", ["/repo", "/tmp", "/dev/shm"])
def test_the_disk_is_limited(sh, folder):
    assert "No space left" in sh(f"head -c 110000000 /dev/zero > {folder}/full; rm {folder}/full").output


def test_a_command_cannot_end_or_read_its_guest(sh):
    sh("kill -9 1 $PPID; kill -INT 1; kill -STOP 1; kill -9 -1")
    assert sh("cat /proc/1/environ || ls /proc/1/fd").status != 0
    assert sh("echo alive").output == "alive\n"


def test_boxes_share_nothing_at_once_or_in_turn(boxes):
    leave = "touch /repo/a /tmp/a /dev/shm/a; (cd /dev/mqueue && touch a) 2>/dev/null; sleep 0"
    lent = f"-path {shlex.quote(str(Path(*INTERPRETER.parts[:3])))} -prune -o"  # Python may lie in /tmp
    look = f"find /repo /tmp /dev/shm /dev/mqueue -mindepth 1 {lent} -print 2>/dev/null"
    look += "; echo /proc/[0-9]* | wc -w"
    with boxes.open() as first:
        clean = first.run(Tree(), look, 60).output.splitlines()[:-1]
        first.run(Tree(), leave, 60)
        assert "/tmp/a" in first.run(first.tree, look, 60).output
        with boxes.open() as second:
            assert second.run(Tree(), look, 60).output.splitlines()[:-1] == clean == []
    with boxes.open() as third:
        *files, processes = third.run(Tree(), look, 60).output.splitlines()
    assert files == []
    assert int(processes) <= 4


def test_closing_a_box_ends_a_command_in_flight(boxes):
    marker, box = unique_sleep(), boxes.open()
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(box.run, Tree(), f"sleep {marker}", 600)
        until(lambda: running(marker))
        box.close()
        assert outcome.result().limit == "died"
    until(lambda: not running(marker))


def test_a_killed_host_process_leaves_nothing_and_spares_the_others(kind, sh):
    marker = unique_sleep()
    code = f"""
        from harness.sandbox import *
        from harness.tree import Tree
        spec = SandboxSpec(kind="{kind}", limits=Limits(inodes={(tag := 10**6 + secrets.randbelow(10**6))}))
        idle = sandbox(spec).open()
        sandbox(spec).open().run(Tree(), "sleep " + "{marker[:4]}" + "{marker[4:]}", 600)
    """
    sh("echo mine > file")
    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(code)], env=os.environ) as host:
        until(lambda: running(marker))
        assert running(f'"inodes": {tag}')
        host.kill()
    until(lambda: not running(marker) and not running(f'"inodes": {tag}'))
    if kind == "docker":
        import docker

        with docker.APIClient(**docker.utils.kwargs_from_env()) as engine:
            until(lambda: not [c for c in engine.containers(all=True) if str(tag) in c["Command"]])
    assert sh("cat file").output == "mine\n"
