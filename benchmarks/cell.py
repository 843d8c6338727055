"""The standard cell: a small repo, and a scripted model that makes eight calls."""

import itertools
import time
from pathlib import Path

from harness.tree import Tree
from sealer.source import Source, TaskSettings
from tests.support import edited
from tests.support.model_server import Say

BUG, FIX = "if self.count(item) <= number:", "if self.count(item) < number:"
STOCK = f'''"""Stock levels."""


class Stock:
    def __init__(self):
        self.levels = {{}}

    def add(self, item, number):
        if number <= 0:
            raise ValueError("add at least one")
        self.levels[item] = self.count(item) + number

    def count(self, item):
        return self.levels.get(item, 0)

    def take(self, item, number):
        if number <= 0:
            raise ValueError("take at least one")
        {BUG}
            raise LookupError(item)
        self.levels[item] -= number
        if self.levels[item] == 0:
            del self.levels[item]
        return self.count(item)
'''
ORDERS = '''"""Orders."""


def fill(stock, lines):
    return [stock.take(item, number) for item, number in lines]
'''
HEAD = """import pytest

from shop.orders import fill
from shop.stock import Stock


@pytest.fixture
def stock():
    made = Stock()
    made.add("nut", 5)
    return made
"""


def _tests(*bodies):
    return HEAD + "".join(
        f"\n\ndef test_{number}(stock):\n    {body}\n" for number, body in enumerate(bodies)
    )


VISIBLE = _tests(
    'assert stock.count("nut") == 5',
    'assert stock.count("bolt") == 0',
    'assert stock.take("nut", 2) == 3',
    'assert fill(stock, [("nut", 1), ("nut", 1)]) == [4, 3]',
    'with pytest.raises(LookupError):\n        stock.take("nut", 6)',
    'with pytest.raises(ValueError):\n        stock.add("nut", 0)',
    'assert stock.take("nut", 5) == 0',
)
HIDDEN = _tests(
    'assert fill(stock, [("nut", 4), ("nut", 1)]) == [1, 0]',
    'stock.take("nut", 5)\n    assert stock.levels == {}',
    'with pytest.raises(LookupError):\n        stock.take("bolt", 1)',
    'with pytest.raises(ValueError):\n        stock.take("nut", 0)',
)
PYTEST = "python -m pytest -q"
PROBE = "python -c 'from shop.stock import Stock; print(Stock().count(1))'"


def source(id="stock", padding=0):
    """`padding` adds that many modules which nothing imports."""
    files = {
        "shop/__init__.py": "",
        "shop/stock.py": STOCK,
        "shop/orders.py": ORDERS,
        "tests/test_shop.py": VISIBLE,
    }
    files |= {
        f"vendor/part{n // 50}/module{n}.py": f"NUMBER = {n}\n" + "# filler\n" * 200 for n in range(padding)
    }
    repo = Tree.of(files)
    fixes = {"reference": FIX, "wrong-five": "if self.count(item) <= number != 5:"}
    return Source(
        id=id,
        settings=TaskSettings(family="recovery"),
        issue=f"The last item in stock cannot be taken ({id}).",
        repo=repo,
        hidden=Tree.of({"tests/test_last.py": HIDDEN}),
        fixes={
            name: repo.changes_to(edited(repo, {"shop/stock.py": STOCK.replace(BUG, line)}))
            for name, line in fixes.items()
        },
    )


_cells = itertools.count()


def unique_fix():
    """Every cell submits another tree, so that no cache can stand in for work."""
    return f"{FIX}  # {next(_cells)}"


def calls():
    return [
        {"action": "list"},
        {"action": "read", "path": "shop/stock.py"},
        {"action": "read", "path": "tests/test_shop.py"},
        {"action": "run", "command": PYTEST},
        {"action": "edit", "path": "shop/stock.py", "old": BUG, "new": unique_fix()},
        {"action": "run", "command": PYTEST},
        {"action": "run", "command": PROBE},
        {"action": "read", "path": "shop/stock.py"},
    ]


def as_shell(call):
    """The same call, for a peer whose tool is a shell."""
    match call["action"]:
        case "list":
            return "find . -type f"
        case "read":
            return f"cat {call['path']}"
        case "edit":
            return f"sed -i 's/{call['old']}/{call['new']}/' {call['path']}"
    return call["command"]


def script(latency=0):
    def answer(request):
        time.sleep(latency)
        return (
            Say(calls=calls()[request.turn : request.turn + 1]) if request.turn < 8 else Say("STATUS: fixed")
        )

    return answer


def write_folders(folder: Path):
    """The repo and the hidden tests as plain folders, for the baseline and the peers."""
    source().repo.write(folder / "repo")
    source().hidden.write(folder / "hidden")
    return folder
