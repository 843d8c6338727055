"""What is particular to one wire format."""

import pytest

from harness.events import Usage
from tests.support.model_server import Raw, Say, steps

LIST = {"action": "list"}
CALL = {"id": "a", "type": "function", "function": {"name": "repo", "arguments": '{"action": "list"}'}}
USE = {"type": "tool_use", "id": "a", "name": "repo", "input": LIST}


def chat(reason="tool_calls", usage=None, **message):
    return Raw(200, {"choices": [{"finish_reason": reason, "message": message}], "usage": usage})


@pytest.mark.parametrize(
    "reasoning",
    [{"reasoning_content": ""}, {"reasoning": "Hm."}, {"reasoning_details": [{"type": "x", "data": "y"}]}],
)
def test_chat_reasoning_goes_back_under_its_own_name(run, reasoning):
    _, requests = run(steps(chat(tool_calls=[CALL], annotations=[], **reasoning)))
    assert (
        requests[1].body["messages"][2]
        == {"role": "assistant", "content": "", "tool_calls": [CALL]} | reasoning
    )


def test_a_chat_call_keeps_its_signature(run):
    signed = CALL | {"extra_content": {"google": {"thought_signature": "s"}}}
    _, requests = run(steps(chat(tool_calls=[signed])))
    assert requests[1].body["messages"][2]["tool_calls"] == [signed]


@pytest.mark.parametrize("reason", ["stop", None, "something_new"])
def test_chat_calls_run_under_any_finish_reason_and_with_arguments_as_an_object(run, reason):
    done, _ = run(steps(chat(reason, tool_calls=[{"function": {"name": "repo", "arguments": LIST}}])))
    assert [call.ok for call in done.calls] == [True]


def test_chat_content_may_come_in_parts(run):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "Hi."}]
    assert run(steps(chat("stop", content=parts)))[0].answer == "Hi."


def test_deepseek_names_its_cached_tokens_differently(run):
    usage = {"prompt_tokens": 10, "prompt_cache_hit_tokens": 8, "completion_tokens": 1}
    assert run(steps(chat("stop", usage)), name="deepseek/m")[0].usage == Usage(input=10, cached=8, output=1)


def test_openrouter_with_an_upstream_key_costs_its_fee_and_the_upstream_bill(run):
    usage = {"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}
    assert run(steps(chat("stop", usage)), name="openrouter/m")[0].cost == 5.25


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "aborted", "error"])
def test_a_chat_answer_that_the_server_broke_off_is_asked_for_again(run, brisk, reason):
    answers = iter([chat(reason, tool_calls=[CALL]), Say("Hi.")])
    done, _ = run(lambda _: next(answers))
    assert (done.answer, done.calls) == ("Hi.", [])


def test_messages_sends_what_the_api_requires_and_asks_for_caching(run):
    _, [request] = run(steps(), name="anthropic/m")
    assert request.headers["anthropic-version"] == "2023-06-01"
    assert (request.body["max_tokens"], request.body["cache_control"]) == (16_000, {"type": "ephemeral"})
    assert request.body["tools"][0]["input_schema"]["required"] == ["action"]


def test_messages_defaults_give_way_to_params(run):
    _, [request] = run(steps(), name="anthropic/m", params={"max_tokens": 5, "cache_control": False})
    assert request.body["max_tokens"] == 5
    assert "cache_control" not in request.body


def test_messages_answers_parallel_calls_in_one_turn_and_marks_errors(run):
    _, requests = run(steps(Say(calls=[LIST, {"action": "read"}])), wire="messages")
    _, _, results = requests[1].body["messages"]
    assert [block.get("is_error") for block in results["content"]] == [None, True]


def test_messages_replays_blocks_in_order_without_blank_text(run):
    thought, hidden = (
        {"type": "thinking", "thinking": "", "signature": "s"},
        {"type": "redacted_thinking", "data": "d"},
    )
    blocks = [thought, USE, hidden, USE | {"id": "b"}]
    _, requests = run(
        steps(Raw(200, {"content": [*blocks, {"type": "text", "text": "\n"}]})), wire="messages"
    )
    assert requests[1].body["messages"][1]["content"] == blocks


@pytest.mark.parametrize(
    ("reason", "block", "stop", "calls", "asked"),
    [
        ("model_context_window_exceeded", USE, "context", [], 1),
        ("schema_enforcement_failed", USE, "finished", [False], 2),
        ("something_new", USE, "finished", [True], 2),
        ("pause_turn", {"type": "text", "text": "Wait."}, "finished", [], 2),
    ],
)
def test_messages_stop_reasons(run, reason, block, stop, calls, asked):
    done, requests = run(steps(Raw(200, {"content": [block], "stop_reason": reason})), wire="messages")
    assert (done.stop, [call.ok for call in done.calls], len(requests)) == (stop, calls, asked)


@pytest.mark.parametrize("value", ["[" * 100_000 + "]" * 100_000, "9" * 5000], ids=["deep", "long"])
def test_messages_input_that_strains_the_parser_is_a_tool_error(run, value):
    body = '{"content": [{"type": "tool_use", "id": "a", "name": "repo", "input": {"limit": ' + value + "}}]}"
    done, _ = run(steps(Raw(200, body)), wire="messages")
    assert (done.void, [call.ok for call in done.calls]) == (None, [False])


def test_responses_stores_nothing_and_keeps_optional_arguments_optional(run):
    _, [request] = run(steps(), wire="responses")
    assert (request.body["store"], request.body["tools"][0]["strict"]) == (False, False)


def test_responses_replays_items_with_their_ids_and_phase_but_no_dangling_reasoning(run):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "e"}
    words = {"type": "message", "id": "m", "role": "assistant", "phase": "commentary", "content": []}
    call = {"type": "function_call", "id": "fc_1", "call_id": "a", **CALL["function"]}
    output = [thought | {"status": None}, words, call, thought | {"id": "rs_2"}]
    _, requests = run(steps(Raw(200, {"output": output})), wire="responses")
    assert requests[1].body["input"][2:-1] == [thought, words, call]
