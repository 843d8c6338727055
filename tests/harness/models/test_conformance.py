"""What every wire format does alike, seen through whole attempts."""

import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness.clock import Clock
from harness.events import Attempt, Message, ToolCall, Usage
from harness.models import ModelSpec, Price, connect
from tests.support import FIXED, toy
from tests.support.model_server import ModelServer, Raw, Say, Use, render, steps

LIST = {"action": "list"}
FIX = {"action": "write", "path": "calc.py", "content": FIXED}
PRICE = Price(input=1, cached=0.1, output=5)


def replayed(request):
    """The calls of a request's history as (id, name, arguments), and the ids that it answers."""
    turns = request.body.get("messages") or request.body["input"]
    blocks = [b for turn in turns if isinstance(turn.get("content"), list) for b in turn["content"]]
    calls = [{"call_id": c["id"]} | c["function"] for turn in turns for c in turn.get("tool_calls", ())]
    calls += [item for item in turns if item.get("type") == "function_call"]
    made = [(call["call_id"], call["name"], json.loads(call["arguments"])) for call in calls]
    made += [(b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use"]
    answered = [turn["tool_call_id"] for turn in turns if "tool_call_id" in turn]
    answered += [item["call_id"] for item in turns if "output" in item]
    return made, answered + [b["tool_use_id"] for b in blocks if b["type"] == "tool_result"]


def assert_valid_history(request):
    made, answered = replayed(request)
    assert [id for id, _, _ in made] == answered
    assert all(answered) and len(set(answered)) == len(answered)
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) and type(given) is dict for _, name, given in made)
    assert request.history[-1][0] in ("user", "tool")


def test_a_fix_is_made_through_the_tool_and_the_closing_words_are_kept(run, wire):
    done, requests = run(
        steps(Say("Looking.", [LIST, {"action": "read", "path": "calc.py"}]), Say(calls=[FIX])), wire=wire
    )
    assert (done.stop, done.void, done.answer) == ("finished", None, "Done.")
    assert done.final(toy().repo)["calc.py"].data == FIXED.encode()
    assert [reply.model for reply in done.replies] == ["scripted"] * 3
    last = requests[-1]
    assert (last.wire, last.system, last.issue, last.turn) == (wire, "Fix bugs.", toy().issue, 2)
    assert last.results == [call.output for call in done.calls]
    assert_valid_history(last)


def test_the_history_only_grows_and_carries_reasoning_back(run, wire):
    says = [Say(f"Step {n}.", [LIST], reasoning=f"thought-{n}") for n in range(3)]
    _, requests = run(steps(*says), wire=wire)
    histories = [request.body.get("messages") or request.body["input"] for request in requests]
    assert all(histories[-1][: len(history)] == history for history in histories)
    assert re.findall(r"thought-\d", json.dumps(histories[-1])) == ["thought-0", "thought-1", "thought-2"]


def test_only_the_users_own_sampling_parameters_are_sent(run, wire):
    (_, [plain]), (_, [tuned]) = run(steps(), wire=wire), run(steps(), wire=wire, params={"temperature": 0})
    assert not {"temperature", "top_p", "top_k", "seed"} & set(plain.body)
    assert tuned.body == plain.body | {"temperature": 0}


def test_a_reply_can_be_had_without_tools(wire):
    with ModelServer(lambda request: Say(request.issue)) as server:
        model = connect(ModelSpec(name="openai/a/b:c", base_url=server.url, wire=wire))
        reply = model.reply([Message(role="user", text="naïve 日本語")], [], Clock(60))
    assert (reply.message.text, reply.end, reply.model) == ("naïve 日本語", "done", "a/b:c")
    assert "tools" not in server.requests[0].body


def test_a_history_that_no_server_wrote_is_sent_too(wire):
    history = [
        Message(role="user", text="First."),
        Message(role="assistant", text="So.", calls=(ToolCall(id="a", name="repo", arguments=LIST),)),
        Message(role="tool", call_id="a", text="calc.py"),
    ]
    with ModelServer(steps()) as server:
        connect(ModelSpec(name="openai/m", base_url=server.url, wire=wire)).reply(history, [], Clock(60))
    assert replayed(server.requests[0]) == ([("a", "repo", LIST)], ["a"])
    assert ("assistant", "So.") in server.requests[0].history


@pytest.mark.parametrize(
    "use",
    [
        Use('{"action": "re'),
        Use(""),
        Use("[1]"),
        Use(None),
        Use('{"offset": NaN}'),
        Use('{"offset": ' + "9" * 5000 + "}"),
        Use("[" * 100_000),
        Use(LIST, name="functions.repo <|call|>"),
        Use(LIST, name=""),
    ],
    ids=lambda use: f"{use.name}-{str(use.arguments)[:16]}",
)
def test_a_malformed_call_is_a_tool_error_that_counts_and_leaves_a_valid_history(run, wire, use):
    done, requests = run(steps(Say(calls=[use]), Say(calls=[FIX])), wire=wire, price=PRICE)
    assert (done.stop, done.void, [call.ok for call in done.calls]) == ("finished", None, [False, True])
    assert done.calls[0].output.startswith("Error: ")
    assert done.cost == pytest.approx(3 * 0.00015)
    assert_valid_history(requests[-1])


def test_broken_arguments_are_recorded_as_they_came_and_replayed_empty(run, wire):
    done, requests = run(steps(Say(calls=[Use('{"action": "re', id="a")])), wire=wire)
    assert done.calls[0].arguments == '{"action": "re'
    assert replayed(requests[-1])[0] == [("a", "repo", {})]


def test_deeply_nested_arguments_are_not_replayed(run, wire):
    done, requests = run(steps(Say(calls=[Use('{"a":' * 150 + "1" + "}" * 150, id="a")])), wire=wire)
    assert replayed(requests[-1])[0] == [("a", "repo", {})]
    assert Attempt.model_validate(json.loads(done.model_dump_json())) == done


def test_a_call_that_the_output_limit_cut_off_does_not_run_even_if_it_parses(run, wire):
    half = FIX | {"content": FIXED[:9]}
    done, requests = run(steps(Say(calls=[LIST, half], end="length")), wire=wire)
    assert [call.ok for call in done.calls] == [True, False]
    assert "output limit" in requests[-1].results[1]
    assert (done.stop, done.tree) == ("finished", toy().repo.digest)


@pytest.mark.parametrize("cut", [Say("I think", end="length"), Say(reasoning="Hm", end="length")])
def test_a_reply_that_was_cut_off_before_any_call_is_continued(run, wire, cut):
    says = iter([cut, Say(calls=[FIX]), Say("Done.")])
    done, requests = run(lambda _: next(says), wire=wire)
    assert (done.stop, len(done.calls)) == ("finished", 1)
    assert_valid_history(requests[1])


def test_a_model_that_is_cut_off_for_ever_is_not_asked_for_ever(run, wire):
    done, requests = run(lambda _: Say("and", end="length"), wire=wire)
    assert (done.stop, done.void, len(requests)) == ("finished", None, 3)


def test_missing_and_repeated_call_ids_are_made_unique(run, wire):
    same = Say(calls=[Use(LIST, id=""), Use(LIST, id="x"), Use(LIST, id="x"), Use(LIST, id="call00000")])
    done, requests = run(steps(same, same), wire=wire)
    assert [call.ok for call in done.calls] == [True] * 8
    assert_valid_history(requests[-1])


def test_of_sixty_calls_in_one_reply_exactly_forty_run(run, wire):
    writes = [{"action": "write", "path": f"f{n}", "content": ""} for n in range(60)]
    done, requests = run(steps(Say(calls=writes)), wire=wire)
    assert (done.stop, len(done.calls), len(requests)) == ("calls", 40, 1)
    assert set(done.final(toy().repo)) - set(toy().repo) == {f"f{n}" for n in range(40)}


def test_a_refusal_ends_the_attempt_and_its_calls_do_not_run(run, wire):
    done, _ = run(steps(Say("No.", [FIX], end="refusal")), wire=wire)
    assert (done.stop, done.void, done.calls) == ("refusal", None, [])


def test_an_empty_reply_is_the_end_of_the_work(run, wire):
    done, requests = run(steps(Say()), wire=wire)
    assert (done.stop, done.void, len(requests)) == ("finished", None, 1)


def test_cached_tokens_are_priced_once(run, wire):
    done, _ = run(
        steps(Say("Hi.", usage={"input": 1000, "cached": 800, "output": 100})), wire=wire, price=PRICE
    )
    assert done.usage == Usage(input=1000, cached=800, output=100)
    assert done.cost == pytest.approx(0.00078)


def test_cache_writes_have_a_price_of_their_own(run, wire):
    usage = {"input": 1000, "cached": 300, "cache_written": 500, "output": 0}
    done, _ = run(steps(Say(usage=usage)), wire=wire, price=Price(input=1, output=5, cached=0, cache_write=2))
    assert done.cost == pytest.approx(0.0012)


@pytest.mark.parametrize(
    ("price", "usage", "cost"),
    [
        (Price(input=0, output=0), {"input": 5}, 0),
        (None, {"input": 5}, None),
        (PRICE, None, None),
        (PRICE, {"input": -5}, None),
        (None, {"input": 5, "cost": 0.25}, 0.25),
        (None, {"input": 5, "cost": 0}, 0),
        (None, {"input": 5, "cost": -1}, None),
        (PRICE, {"input": 1_000_000, "cost": 0.25}, 1),
    ],
)
def test_a_cost_is_zero_only_when_it_is_known_to_be(run, wire, price, usage, cost):
    done, _ = run(steps(Say("Hi.", usage=usage)), wire=wire, price=price)
    assert (done.cost, done.void) == (cost, None)


def test_the_cost_limit_ends_the_attempt(run, wire):
    done, requests = run(lambda _: Say(calls=[LIST]), wire=wire, price=PRICE, budget={"cost": 0.0004})
    assert (done.stop, len(requests), len(done.calls)) == ("cost", 3, 2)


def test_a_cost_limit_that_could_not_be_applied_is_noted(run, wire):
    done, _ = run(steps(Say(usage=None)), wire=wire, price=PRICE, budget={"cost": 1})
    assert "cost limit" in done.notes[0]


def test_a_body_with_a_bom_and_blank_lines_is_read(run, wire):
    done, _ = run(lambda r: Raw(200, "\ufeff\r\n\n" + json.dumps(render(Say("Hi."), r)) + "\n"), wire=wire)
    assert done.answer == "Hi."


texts = st.text(st.characters(exclude_categories=()), max_size=8)
values = st.recursive(
    st.none() | st.floats() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("action") | texts, inner, max_size=3),
    max_leaves=5,
)
uses = st.builds(Use, values, name=st.just("repo") | texts, id=st.sampled_from([None, "", "a"]))
says = st.builds(
    Say, texts, st.lists(uses, max_size=3), end=st.sampled_from([None, "length"]), reasoning=texts
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.lists(says, max_size=3))
def test_nothing_that_a_model_says_makes_a_void_or_an_invalid_history(run, wire, script):
    left = iter(script)
    done, requests = run(lambda _: next(left, Say("Done.")), wire=wire)
    assert (done.stop, done.void) == ("finished", None)
    assert Attempt.model_validate_json(done.model_dump_json()) == done
    for request in requests:
        assert_valid_history(request)
        json.dumps(request.body, ensure_ascii=False, allow_nan=False).encode()
