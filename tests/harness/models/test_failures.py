"""Which failures are retried, void or fatal, and which are the agent's own result."""

import email.utils
import socket
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.clock import Clock
from harness.errors import ProviderError
from harness.events import Message
from harness.models import ModelSpec, connect
from harness.models.failures import classify
from tests.support import FIXED, toy
from tests.support.model_server import ModelServer, Raw, Say, steps

FIX = Say(calls=[{"action": "write", "path": "calc.py", "content": FIXED}])


def error(status, message="No.", headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers)


def in_order(*answers):
    left = iter(answers)
    return lambda _: next(left, Say("Done."))


def fixed(done):
    return done.void is None and done.final(toy().repo)["calc.py"].data == FIXED.encode()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(429, type="insufficient_quota", headers={"x-should-retry": "true"}), "out of credit"),
        (error(429, code="credit_balance_exhausted"), "out of credit"),
        (error(429, code="project_spend_limit_exceeded"), "out of credit"),
        (error(429, code="organization_usage_limit_exceeded"), "out of credit"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "out of credit"),
        (Raw(402), "out of credit"),
        (error(200, code=402), "out of credit"),
        (error(400, "Your credit balance is too low."), "out of credit"),
        (error(400, "You've reached your specified API usage limits."), "out of credit"),
        (error(401), "OPENAI_API_KEY"),
        (Raw(400, [{"error": {"message": "Please pass a valid API key."}}]), "key was refused"),
        (Raw(404, {"error": "model 'x' not found"}), "model 'x' not found"),
        (error(500, "tools param requires --jinja flag"), "--jinja"),
    ],
)
def test_a_spend_limit_or_a_bad_setting_is_fatal_at_once_and_named(run, wire, answer, cause):
    done, requests = run(steps(FIX, answer), wire=wire)
    assert (done.fatal, done.stop, len(requests), len(done.replies)) == (True, "error", 2, 1)
    assert cause in done.void


@pytest.mark.parametrize("status", [400, 403, 422])
def test_an_unexplained_rejection_is_fatal_only_before_the_first_reply(run, status):
    (first, once), (later, twice) = run(steps(error(status, "Odd."))), run(steps(FIX, error(status, "Odd.")))
    assert (first.fatal, len(once), later.fatal, len(twice)) == (True, 1, False, 2)
    assert "Odd." in first.void
    assert "Odd." in later.void


PASSING = [
    error(200, "Upstream failed."),
    error(200, code=502),
    Raw(200, {"choices": []}),
    Raw(200, {"choices": [{"error": {"code": 502}, "message": {}}], "status": "failed", "output": []}),
    Raw(200, "\n\n\n"),
    Raw(200, "<html>"),
    Raw(200, "[]"),
    Raw(200, '{"choices": [{"mess'),
    Raw(200, b"not gzip", {"content-encoding": "gzip"}),
    error(429, "Rate limit reached. Add a payment method under billing to raise your usage limit."),
    error(402, headers={"retry-after": "0.001"}),
    error(400, headers={"x-should-retry": "true"}),
    error(500, "Context size has been exceeded."),  # llama.cpp, when other requests fill its cache
    *[Raw(status) for status in (408, 409, 502, 503, 529)],
]


@pytest.mark.parametrize("answer", PASSING)
def test_a_passing_fault_is_retried_with_the_same_request(run, wire, brisk, answer):
    done, requests = run(in_order(answer, answer, FIX), wire=wire)
    assert fixed(done)
    assert requests[0].body == requests[2].body


@pytest.mark.parametrize("answer", PASSING)
def test_a_fault_that_lasts_is_void_but_not_fatal(run, brisk, answer):
    done, requests = run(lambda _: answer)
    assert (done.stop, done.fatal, len(requests)) == ("error", False, 7)
    assert "Gave up after 7 tries" in done.void


@pytest.mark.parametrize("headers", [{"x-should-retry": "false"}, {"retry-after": "86400"}])
def test_a_server_that_rules_out_a_timely_retry_gets_none(run, headers):
    done, requests = run(lambda _: error(503, headers=headers))
    assert (bool(done.void), done.fatal, len(requests)) == (True, False, 1)


class Tally(Clock):
    """Adds up the waits instead of sitting through them."""

    slept = 0

    def sleep(self, seconds=0):
        self.slept += seconds


def seconds_to_give_up(model):
    with pytest.raises(ProviderError) as caught:
        model.reply([Message(role="user", text="Hi.")], [], clock := Tally(60))
    assert not caught.value.fatal
    return clock.slept


def test_a_rate_limit_that_asks_for_no_wait_is_void_in_seconds():
    with ModelServer(in_order(Say(), *[error(429, headers={"Retry-After": "0"})] * 99)) as server:
        model = connect(ModelSpec(name="openai/m", base_url=server.url))
        model.reply([], [], Clock(60))
        assert 0 < seconds_to_give_up(model) < 3


def test_a_server_that_was_never_there_is_void_in_seconds():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        assert 0 < seconds_to_give_up(connect(ModelSpec(name="openai/m", base_url=url))) < 3


def test_an_outage_after_the_first_reply_is_waited_out_for_over_a_minute():
    with ModelServer(in_order(Say(), *[Raw(503)] * 99)) as server:
        model = connect(ModelSpec(name="openai/m", base_url=server.url))
        model.reply([], [], Clock(60))
        assert 75 < seconds_to_give_up(model) < 110


@pytest.mark.slow
def test_a_wait_that_the_server_asks_for_is_shown_and_is_not_the_agents_time(run):
    done, _ = run(in_order(error(429, headers={"Retry-After": "3"}), FIX), budget={"seconds": 2})
    assert fixed(done)
    assert done.stop == "finished"
    assert min(done.waited, done.replies[0].waited) >= 3


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "7", "retry-after-ms": "1500"}, 1.5),
        ({"retry-after": "Thu, 01 Jan 2015 00:00:00 GMT"}, 0),
        *[({"retry-after": odd}, None) for odd in ("soon", "nan", "-1", "")],
    ],
)
def test_the_wait_is_read_from_either_header(headers, wait):
    assert classify(429, headers, b"").wait == wait


def test_the_wait_may_be_a_date():
    date = email.utils.formatdate(time.time() + 600, usegmt=True)
    assert 500 < classify(429, {"retry-after": date}, b"").wait <= 600


OVERFLOWS = [
    error(400, code="context_length_exceeded"),
    error(400, type="exceed_context_size_error", code=400),
    error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
    Raw(400, {"object": "error", "message": "This model's maximum context length is 4096 tokens."}),
    error(400, "Provider returned error", metadata={"raw": '{"message": "Input is too long."}'}),
    error(200, "Your input exceeds the context window of this model.", code=400),
    Raw(413, "<html>"),
]


@pytest.mark.parametrize("answer", OVERFLOWS)
def test_an_overflow_after_a_fix_keeps_the_fix(run, wire, answer):
    done, requests = run(steps(FIX, answer), wire=wire)
    assert (fixed(done), done.stop, len(requests)) == (True, "context", 2)


def test_an_overflow_on_the_first_turn_is_a_configuration_error(run, wire):
    done, requests = run(steps(OVERFLOWS[0]), wire=wire)
    assert (done.fatal, len(requests)) == (True, 1)
    assert "do not fit the context" in done.void


@pytest.mark.parametrize(
    "answer",
    [
        error(400, code="invalid_prompt"),
        error(200, code="misalignment_policy_violation"),
        error(400, "Content Exists Risk"),
        error(403, "m requires moderation on p. Your input was flagged."),
    ],
)
def test_a_content_filter_is_a_refusal_and_not_a_void(run, wire, answer):
    done, _ = run(steps(FIX, answer), wire=wire)
    assert (fixed(done), done.stop) == (True, "refusal")


@pytest.mark.parametrize(
    "answer",
    [
        error(400, code="tool_use_failed"),
        error(500, "Failed to parse input at pos 7: credit balance, maximum context length"),
        Raw(500, {"error": "error parsing tool call: raw='{'"}),
    ],
)
def test_output_that_the_server_cannot_parse_costs_a_call_and_is_never_void(run, wire, answer):
    done, _ = run(lambda _: answer, wire=wire, budget={"calls": 3})
    assert (done.stop, done.void, [call.ok for call in done.calls]) == ("calls", None, [False] * 3)


@pytest.mark.parametrize("quoted", ["'billing.py'", '"insufficient_quota"', "{content: invalid api key}"])
def test_a_model_cannot_stop_the_run_with_words_that_an_error_quotes(run, quoted):
    done, _ = run(steps(FIX, error(400, f"Bad value {quoted}")))
    assert not done.fatal


@given(
    st.integers(200, 599),
    st.binary() | st.from_regex(rb'\{"error": ?(\[\]|1|"a"|\{"code": ?\[?4\d\d\]?\})\}'),
    st.text(),
)
def test_any_answer_can_be_classified(status, body, wait):
    failure = classify(status, {"retry-after": wait}, body)
    assert str(failure).startswith(f"HTTP {status}: ")
    assert failure.wait is None or failure.wait >= 0
