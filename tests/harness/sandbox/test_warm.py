"""A warm pytest cannot be told from a cold one."""

import re

import pytest

from harness.tree import Tree

BASIC = {
    "calc.py": "def add(a, b):\n    return a - b\n",
    "tests/test_calc.py": (
        "import pytest, sys, warnings\nfrom calc import add\n"
        "def test_wrong():\n    print('out'); print('err', file=sys.stderr)\n    assert add(1, 2) == 3\n"
        "@pytest.mark.parametrize('x', ['é', 2])\ndef test_right(x): warnings.warn('old', "
        "DeprecationWarning)\n"
        "def test_skipped(): pytest.skip('not now')\n"
    ),
}
SURROUNDINGS = """
import atexit, os, resource, signal, sys, tempfile, threading, time
atexit.register(print, "at exit")
def test_surroundings():
    threading.Thread(target=lambda: (time.sleep(0.2), print("thread"))).start()
    env = {k: v for k, v in os.environ.items() if k not in ("_", "SHLVL", "OLDPWD")}
    print(sorted(env.items()), os.getcwd(), sys.path, sys.argv, sys.orig_argv, sys.flags, os.umask(0))
    print(sys.modules["__main__"].__file__, sys.stdout.encoding, sys.stdout.line_buffering, sys.stdin.read())
    print(tempfile.gettempdir(), hash("x"), time.tzname, resource.getrlimit(resource.RLIMIT_NOFILE))
    print([signal.getsignal(s) for s in (signal.SIGINT, signal.SIGCHLD, signal.SIGPIPE)])
"""
CASES = {
    "failures": (BASIC, "{} -v"),
    "from a subfolder": (BASIC, "cd tests && {} -q -x"),
    "into a pipe": (BASIC, "{} -q 2>&1 | tail -4"),
    "into a file": (BASIC, "{} -q > /tmp/out 2>&1; echo $?; cat /tmp/out"),
    "twice at once": (BASIC, "{0} -q > /tmp/a & {0} -q > /tmp/b; wait; cat /tmp/a /tmp/b"),
    "a bad option": (BASIC, "{} --nonsense"),
    "a plugin switched off": (BASIC, "{} -q -p no:warnings -p no:cacheprovider"),
    "options in the environment": (BASIC, "PYTEST_ADDOPTS=-x COLUMNS=50 {}"),
    "options in a file": (
        BASIC | {"pytest.ini": "[pytest]\naddopts = -q -k right\nfilterwarnings = error\n"},
        "{}",
    ),
    "help": ({}, "{} --help | cksum"),
    "no tests": ({}, "{}"),
    "a syntax error": ({"test_a.py": "def ("}, "{} -q | tail -5"),
    "an exit": ({"test_a.py": "import os\ndef test_a(): os._exit(9)"}, "{} -q"),
    "surroundings": (
        {"test_a.py": SURROUNDINGS},
        "umask 027; ulimit -n 99; echo in | A=b TMPDIR=/dev/shm {} -qs",
    ),
    "surroundings, with no shell": ({"test_a.py": SURROUNDINGS}, "{} -qs --color=no"),
    "fixtures": (BASIC, "{} --fixtures"),
    "a plugin switched off by a file": (
        BASIC | {"tox.ini": "[pytest]\naddopts = -p no:tmpdir\n"},
        "{} --fixtures",
    ),
    "another start": ({"test_a.py": SURROUNDINGS}, "PYTHONHASHSEED=5 TZ=EST5 PYTHONPATH=a:b {} -qs"),
    "a module named like a loaded one": (
        {
            "src/resource.py": "X = 1",
            "test_a.py": "import sys\nsys.path.insert(0, 'src')\nimport resource\ndef test_a(): resource.X",
        },
        "{} -q",
    ),
    "a module named like one of pytest's": ({"shlex.py": "raise SystemExit('mine')"}, "{} -q"),
    "a child interpreter": (
        {
            "test_a.py": (
                "import multiprocessing as m\ndef test_a():\n  with m.get_context('spawn').Pool(1) as p: "
                "assert p.map(abs, [-1]) == [1]"
            )
        },
        "{} -q",
    ),
}
FORMS = {"python -m pytest": "/runtime/bin/python -m pytest", "pytest": "/runtime/bin/pytest"}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("case", CASES)
def test_warm_and_cold_give_the_same_output_and_status(box, case, form):
    files, command = CASES[case]
    seen = []
    for program in (form, FORMS[form]):
        outcome = box.run(Tree.of(files), command.format(program), 60)
        assert outcome.limit is None
        seen.append(
            (outcome.status, re.sub(r"=* in [\d.]+s.*|^=+ (?=\d|no)", "", outcome.output, flags=re.M))
        )
    assert seen[0] == seen[1]


def test_an_ordinary_run_is_warm(box):
    tree = Tree.of({"test_a.py": "import sys\ndef test_a(): assert '_guest' in sys.modules"})
    assert [box.run(tree, f"{program} -q", 60).status for program in (*FORMS, *FORMS.values())] == [
        0,
        0,
        1,
        1,
    ]


def test_no_module_or_setting_carries_over_to_the_next_run_or_box(boxes):
    code = (
        "import builtins, json, os, sys\n"
        "def test_a():\n"
        "    assert not hasattr(builtins, 'left') and not hasattr(json, 'left')\n"
        "    assert 'LEFT' not in os.environ and 'mine' not in sys.modules\n"
        "    import mine\n"
        "    builtins.left = json.left = os.environ['LEFT'] = 'over'\n"
    )
    for _ in range(2):
        with boxes.open() as box:
            assert (
                box.run(Tree.of({"test_a.py": code, "mine.py": ""}), "pytest -q && pytest -q", 60).status == 0
            )


def test_a_warm_run_ends_with_the_command_that_started_it(box):
    tree = Tree.of(
        {
            "test_a.py": (
                "import os, time\ndef test_a():\n  open('/tmp/pid', "
                "'w').write(str(os.getpid()))\n  time.sleep(999)"
            )
        }
    )
    wait = (
        "until [ -s /tmp/pid ]; do sleep 0.05; done; kill $!; "
        "while [ -e /proc/$(cat /tmp/pid) ]; do sleep 0.05; done"
    )
    assert box.run(tree, f"pytest -q & {wait}", 60).limit is None
