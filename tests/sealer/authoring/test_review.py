"""Two scripted models review a task."""

import pytest

from harness.errors import InputError
from harness.models import ModelSpec
from sealer.authoring.review import review
from sealer.source import SetSettings, TaskSet
from sealer.validate import sandbox_for
from tests.sealer.authoring.manuscripts import scripted
from tests.support import FIXED, VISIBLE, toy
from tests.support.model_server import ModelServer, Raw, Say, render

FAIR, UNFAIR = (
    Say("All is implied, says one.\n**Verdict: Fair**"),
    Say("Negatives are not.\nVERDICT: unfair."),
)


@pytest.fixture
def ask(tmp_path, default_kind):
    def run(one, two, source=None, names=("one", "two")):
        taskset = TaskSet(settings=SetSettings(name="toy"), sources=(source or toy(),))

        def script(request):
            answer = one if request.model == names[0] else two
            return answer(request) if callable(answer) else answer

        with ModelServer(script) as server:
            models = [scripted(server, name) for name in names]
            return review(
                sandbox_for(taskset.settings, default_kind), taskset, models, tmp_path
            ), server.requests

    return run


def outcome(report):
    return report.tasks[0].status, *(vote.vote for vote in report.tasks[0].votes)


def test_each_model_sees_the_task_and_neither_a_fix_nor_the_other(ask):
    report, (first, second) = ask(FAIR, FAIR)
    assert outcome(report) == ("passed", "fair", "fair")
    assert report.labels == "model-labelled"
    assert first.history == second.history
    assert all(text in first.issue for text in ("wrong sums", "return a - b", "def test_negative"))
    assert "a + b" not in first.issue


def test_tests_that_are_added_to_a_visible_file_are_shown(ask):
    hidden = {"tests/test_calc.py": VISIBLE + "\n\ndef test_more():\n    assert add(1, 1) == 2\n"}
    assert "+def test_more" in ask(FAIR, FAIR, toy(hidden=hidden))[1][0].issue


def test_one_vote_against_fails_the_task_and_asking_again_changes_nothing(ask):
    report, _ = ask(FAIR, UNFAIR)
    assert outcome(report) == ("failed", "fair", "unfair")
    assert report.tasks[0].votes[1].reason == "Negatives are not."
    assert ask(FAIR, FAIR) == (report, [])


def test_an_invalid_task_fails_without_a_call(ask):
    report, requests = ask(FAIR, FAIR, toy(fixes={"wrong-abs": {"calc.py": FIXED}}))
    assert (outcome(report), requests) == (("failed",), [])


@pytest.mark.parametrize(
    "failure",
    [
        Raw(401, {"error": {"message": "bad key"}}),
        Raw(400, {"error": {"code": "context_length_exceeded", "message": "maximum context length"}}),
        Say("It seems fair to me."),
        Say("VERDICT: fair\nVERDICT: unfair"),
        Say("VERDICT: fair\nBut wait, the", end="length"),
        Say("VERDICT: fair", end="refusal"),
    ],
)
def test_a_failed_call_is_an_abstention_and_only_it_is_asked_again(ask, failure):
    assert outcome(ask(FAIR, failure)[0]) == ("incomplete", "fair", "abstained")
    report, requests = ask(UNFAIR, FAIR)
    assert outcome(report) == ("passed", "fair", "fair")
    assert [request.model for request in requests] == ["two"]


def test_a_vote_is_void_once_its_task_changes(ask):
    ask(FAIR, FAIR)
    edited = toy(hidden={"tests/test_more.py": "def test_more():\n    pass\n"})
    assert outcome(ask(UNFAIR, UNFAIR, edited)[0]) == ("failed", "unfair", "unfair")


@pytest.mark.parametrize("names", [["openai/a"], ["openai/a"] * 2, ["openai/a", "openrouter/openai/A"]])
def test_the_two_models_must_differ(tmp_path, names):
    taskset = TaskSet(settings=SetSettings(name="toy"), sources=(toy(),))
    with ModelServer(lambda _: FAIR) as server, pytest.raises(InputError, match=r"two models|one model"):
        review(None, taskset, [ModelSpec(name=name, base_url=server.url) for name in names], tmp_path)


def test_a_server_that_answers_both_names_with_one_model_gives_one_vote(ask):
    def same(request):
        return Raw(200, render(FAIR, request) | {"model": "the-only-one"})

    assert outcome(ask(same, same)[0]) == ("incomplete", "fair", "abstained")


def test_a_model_that_reviews_its_own_task_is_pointed_out(ask):
    report, _ = ask(FAIR, FAIR, toy(author="openrouter/x/two"))
    assert report.warnings == ("openai/two is reviewing tasks that it wrote",)
