import pytest

from pebble import CompileError, run

RULES = {
    "if at the end of the body": ("""
        let days = 10; let day = 0; let total = 0;
        while day < days {
            day = day + 1;
            if day % 3 == 0 { let charge = 2; total = total + charge; }
        }
        print total;
    """, [6]),
    "continue": ("""
        let days = 6; let day = 0;
        while days > day {
            day = day + 1;
            if day % 2 { continue; }
            let charge = 1;
            print day + charge;
        }
    """, [3, 5, 7]),
    "both arms of an if": ("""
        let days = 4; let day = 0;
        while day < days {
            day = day + 1;
            if day % 2 { print day; } else { let credit = -day; print credit; }
        }
    """, [1, -2, 3, -4]),
    "used only in the inner loop": ("""
        let rate = 5; let week = 0;
        while week < 2 {
            let day = 0; let total = 0;
            while day < 2 { total = total + rate; day = day + 1; }
            let a = 100; let b = 200; let c = 300;
            print total + a + b + c;
            week = week + 1;
        }
    """, [610, 610]),
    "inner loop ends the outer body": ("""
        let weeks = 3; let week = 0;
        while week < weeks {
            week = week + 1;
            let day = 0;
            while day < 2 { let fee = 1; day = day + fee; print week * 10 + day; }
        }
    """, [11, 12, 21, 22, 31, 32]),
    "three loops end together": ("""
        let years = 2; let year = 0;
        while year < years {
            year = year + 1;
            let month = 0;
            while month < 2 {
                month = month + 1;
                let day = 0;
                while day < 1 { let one = 1; let zero = 0; day = day + one + zero; print month; }
            }
        }
    """, [1, 2, 1, 2]),
    "break from the inner loop": ("""
        let weeks = 3; let week = 0;
        while week < weeks {
            week = week + 1;
            let day = 0;
            while 1 {
                if day == 1 { break; }
                let step = 1;
                day = day + step;
                print week;
            }
        }
    """, [1, 2, 3]),
    "parameters": ("""
        fn bill(unused, days, rate) {
            let day = 0; let total = 0;
            while day < days {
                day = day + 1;
                total = total + rate;
                if day == 1 { continue; }
                let a = 1; let b = 2;
                total = total + a + b;
            }
            return total;
        }
        print bill(9, 4, 10);
    """, [49]),
    "used again after the loop": ("""
        let kept = 7; let i = 0;
        while i < 2 { i = i + 1; }
        let a = 1; let b = 2;
        print a + b; print kept;
    """, [3, 7]),
}


@pytest.fixture(params=[True, False], ids=["optimized", "plain"])
def output(request):
    return lambda source: run(source, optimize=request.param, max_steps=5000)


@pytest.mark.parametrize("name", RULES)
def test_rule(output, name):
    source, printed = RULES[name]
    assert output(source) == printed


def test_many_variables_in_one_loop_body(output):
    body = "".join(f"let v{n} = i + {n}; total = total + v{n};" for n in range(30))
    assert output("let total = 0; let i = 0; while i < 2 {" + body + "i = i + 1; } print total;") == [900]


def test_many_loops_in_a_row(output):
    source = "".join(f"let i{n} = 0; while i{n} < 1 {{ print {n}; i{n} = i{n} + 1; }}" for n in range(30))
    assert output(source) == list(range(30))


def test_many_variables_before_a_loop(output):
    source = "".join(f"let v{n} = {n}; print v{n};" for n in range(30))
    assert output(source + "let i = 0; while i < 2 { i = i + 1; } print i;") == [*range(30), 2]


def test_too_many_at_once(output):
    source = "".join(f"let v{n} = {n};" for n in range(20)) + "".join(f"print v{n};" for n in range(20))
    with pytest.raises(CompileError):
        output(source)
