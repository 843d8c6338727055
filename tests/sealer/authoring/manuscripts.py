"""What a scripted model replies when it writes a task."""

from harness.models import ModelSpec
from tests.support import BROKEN, FIXED, HIDDEN, TEMPTING, VISIBLE
from tests.support.model_server import Say

ADD = {
    "task.toml": 'id = "add"\n',
    "issue.md": "# Sums are wrong\n\n`add(2, 3)` gives -1.\n",
    "repo/calc.py": BROKEN,
    "repo/tests/test_calc.py": VISIBLE,
    "hidden/tests/test_hidden.py": HIDDEN,
    "fixes/reference/calc.py": FIXED,
    "fixes/wrong-abs/calc.py": TEMPTING,
}

_WORDS = "class Text(str):\n    def words(self):\n        return [word for word in self.split({})]\n"
WORDS = {
    "task.toml": 'id = "words"\n',
    "issue.md": "# Empty words appear\n\nTwo spaces in a row make one.\n",
    "repo/text.py": _WORDS.format("' '"),
    "hidden/tests/test_gaps.py": (
        "from text import Text\n\n\ndef test_gaps():\n    assert Text('a  b c').words() == ['a', 'b', 'c']\n"
    ),
    "fixes/reference/text.py": _WORDS.format(""),
    "fixes/wrong-two/text.py": _WORDS.format("'  '"),
}


def text_of(files):
    return (
        "Here it is.\n" + "".join(f"=== FILE {p} ===\n{t}" for p, t in files.items()) + "=== END ===\nDone."
    )


def writes(files):
    return Say(text_of(files))


def scripted(server, name="writer"):
    return ModelSpec(name=f"openai/{name}", base_url=server.url)
