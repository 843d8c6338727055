import pytest

from pebble import CompileError, RunError, compile_source, disassemble, run


@pytest.mark.parametrize("optimize", [True, False])
@pytest.mark.parametrize("source, printed", [
    ("print 1 + 2 * -3; print 7 / 2; print 0 or 5; print 0 and 1 / 0;", [-5, 3, 5, 0]),
    ("let x = 1; if x { let x = 2; print x; } else { print 9; } print x;", [2, 1]),
    ("fn f(n) { if n < 2 { return 1; } return n * f(n - 1); } print f(5);", [120]),
    ("let i = 0; while 1 { i = i + 1; if i == 2 { continue; } if i > 3 { break; } print i; }", [1, 3]),
    ("let n = 3; let i = 0; while i < n { let twice = i * 2; print twice; i = i + 1; }", [0, 2, 4]),
])
def test_programs(source, printed, optimize):
    assert run(source, optimize) == printed


def test_many_variables():
    source = "".join(f"let v{n} = {n}; print v{n};" for n in range(40))
    assert run(source) == list(range(40))


def test_unreachable_code_is_dropped():
    assert "PRINT" not in disassemble(compile_source("return 0; print 1;"))


@pytest.mark.parametrize("source", ["print x;", "break;", "let = 1;", "f(1);", "if 1 {"])
def test_compile_errors(source):
    with pytest.raises(CompileError):
        compile_source(source)


@pytest.mark.parametrize("source", ["print 1 / 0;", "while 1 { }"])
def test_run_errors(source):
    with pytest.raises(RunError):
        run(source, max_steps=100)
