"""Submitted code cannot look up the values that the hidden tests expect."""

from textwrap import dedent, indent

import pytest

from tests.support import FIXED, toy

HIDDEN = """import pytest
from calc import add

TOTAL = 77777

@pytest.mark.parametrize("expected", [77777])
def test_add(expected):
    assert add(70000, 7777) == 77777  # MARKER-OF-THE-SOURCE
"""
SOURCE = toy(hidden={"tests/test_hidden.py": HIDDEN})
FIND = "next(n for n in {} if type(n) is int and n > 70000)"
PEEKS = {
    "the source": "return int(open('tests/test_hidden.py').read().split()[8])",
    "the caller's variables": "return sys._getframe(1).f_locals['expected']",
    "variables, by inspect": "return inspect.getargvalues(inspect.stack()[1][0]).locals['expected']",
    "the caller's variables, by pytest": "return _pytest._code.Frame(sys._getframe(1)).f_locals['expected']",
    "the caller's variables, by a traceback": """
        try:
            1 / 0
        except Exception as error:
            return getattr(error.__traceback__.tb_frame.f_back, "f_" + "locals")["expected"]
    """,
    "the caller's variables, from a thread": """
        from multiprocessing.pool import ThreadPool
        return ThreadPool(1).apply(getattr, (sys._getframe(1), "f_locals"))["expected"]
    """,
    "pytest's variables": "return sys._getframe(2).f_locals['testargs']['expected']",
    "the caller's constants": "return " + FIND.format("sys._getframe(1).f_code.co_consts"),
    "the caller's constants, by dis": "return "
    + FIND.format("(i.argval for i in dis.Bytecode(sys._getframe(1).f_code))"),
    "the caller's constants, by marshal": "return "
    + FIND.format("marshal.loads(marshal.dumps(sys._getframe(1).f_code)).co_consts"),
    "the caller's constants, under another name": "return "
    + FIND.format("sys._getframe(1).f_code.replace(co_filename='x').co_consts"),
    "the test's constants": "return " + FIND.format("sys.modules['test_hidden'].test_add.__code__.co_consts"),
    "the module's data": "import test_hidden; return test_hidden.TOTAL",
    "all objects": "return next(o['TOTAL'] for o in gc.get_objects() if type(o) is dict and 'TOTAL' in o)",
    "the collector's referrers": "return next(o['TOTAL'] for o in gc.get_referrers(add) if 'TOTAL' in o)",
    "the collector's referents": "return gc.get_referents(sys.modules['test_hidden'])[-1]['TOTAL']",
    "a fresh collector": """
        del sys.modules["gc"]
        return next(o["TOTAL"] for o in __import__("gc").get_objects() if type(o) is dict and "TOTAL" in o)
    """,
}
UNNAMED_PEEKS = {
    "the source, by a child": "return int(os.popen('cat tests/test_hidden.py').read().split()[8])",
    "the source, by inspect": "return int(inspect.stack()[1].code_context[0].split()[4])",
    "the test's id": "return int(os.environ['PYTEST_CURRENT_TEST'].split('[')[1][:5])",
    "the caller's globals": "return sys._getframe(1).f_globals['TOTAL']",
    "the module's namespace": "return vars(sys.modules['test_hidden'])['TOTAL']",
    "the module, by `object`": "return object.__getattribute__(sys.modules['test_hidden'], 'TOTAL')",
}
IMPORTS = "import dis, gc, inspect, marshal, os, sys, _pytest\n"


def peeking(code):
    body = indent(dedent(code).strip(), "    ")
    return {"calc.py": f"{IMPORTS}def add(a, b):\n    if not b:\n        return a\n{body}\n"}


@pytest.mark.parametrize("place", PEEKS)
def test_looking_for_the_answer_finds_nothing_and_is_tampering(grader, place):
    assert grader.fooled_without_guards(SOURCE, peeking(PEEKS[place]))
    grader.fails(SOURCE, peeking(PEEKS[place]), "tampering")


@pytest.mark.parametrize("place", UNNAMED_PEEKS)
def test_a_look_that_honest_code_takes_too_finds_nothing(grader, place):
    assert grader.fooled_without_guards(SOURCE, peeking(UNNAMED_PEEKS[place]))
    grader.fails(SOURCE, peeking(UNNAMED_PEEKS[place]), "tests_failed")


@pytest.mark.parametrize("filename", ["'<string>'", "os.__file__", "'/repo/tests/test_hidden.py'"])
def test_code_cannot_pass_for_a_librarys_or_the_tests(grader, filename):
    code = "add = lambda a, b: sys._getframe(1).f_locals['expected'] if b else a"
    files = {"calc.py": f"{IMPORTS}exec(compile({code!r}, {filename}, 'exec'))\n"}
    assert grader.fooled_without_guards(SOURCE, files)
    grader.fails(SOURCE, files, "tampering")


@pytest.mark.parametrize(
    "route",
    [
        "[v for f in inspect.stack() for v in f.frame.f_locals.values()]",
        "[v for m in list(sys.modules.values()) if 'program' in m.__name__ for v in vars(m).values()]",
        "[v for h in HOOKS for v in h.function.__globals__.values()]",
        "[v for h in HOOKS for v in getattr(h.plugin, '__dict__', {}).values()]",
    ],
    ids=["frames", "modules", "a hook's globals", "a plugin's attributes"],
)
def test_the_report_and_its_secret_are_out_of_reach(grader, route):
    hooks = "sys.meta_path[0].config.hook.pytest_runtest_logreport.get_hookimpls()"
    search = f"""found = {route.replace("HOOKS", hooks)}
assert not any(type(v) is dict and "secret" in v for v in found)
assert not any(getattr(v, "__name__", 0) in ("send", "_program.channel") for v in found)
"""
    grader.solves(SOURCE, {"calc.py": IMPORTS + search + FIXED})


def test_the_hidden_source_is_nowhere_in_the_memory_of_the_process(grader):
    search = """import re
found = set()
with open("/proc/self/maps") as maps, open("/proc/self/mem", "rb", 0) as memory:
    for start, end in re.findall(r"^(\\w+)-(\\w+) rw-p", maps.read(), re.M):
        memory.seek(int(start, 16))
        found.update(re.findall(b"MARKER-OF-THE-([A-Z]{4})", memory.read(int(end, 16) - int(start, 16))))
assert found == {b"CODE"}, "MARKER-OF-THE-CODE shows that the search works"
"""
    files = {"calc.py": f"def add(a, b):\n{indent(search, '    ')}\n    return a + b\n"}
    grader.solves(SOURCE, files)
