"""Predictions and conversations that other programs wrote."""

import json
import re
from pathlib import Path

import pytest

from harness.errors import InputError
from harness.events import Message, ToolCall
from runner.plan.inputs import (
    MAX_PARTS,
    MAX_PREDICTIONS_BYTES,
    MAX_VALUES,
    read_conversation,
    read_predictions,
)
from tests.support.agents import LIST, SAVED


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@pytest.fixture
def file(tmp_path):
    def make(value):
        (path := tmp_path / "my données.json").write_bytes(
            (value if isinstance(value, str) else json.dumps(value)).encode()
        )
        return path

    return make


ROWS = [
    {"instance_id": "café", "model_name_or_path": "m", "model_patch": "-a\r\n+\u2028\n"},
    {"instance_id": "b", "model_name_or_path": "m", "model_patch": None},
]
SHAPES = {
    "lines": lines(ROWS),
    "joined files": "\ufeff".join(lines([row]) for row in ROWS),
    "list": json.dumps(ROWS, indent=2) + "\n",
    "keyed": json.dumps({row["instance_id"]: row for row in ROWS}, indent=2) + "\n",
    "keyed only": json.dumps({row["instance_id"]: {"model_patch": row["model_patch"]} for row in ROWS}),
    "loose accent": lines(ROWS).replace("é", "e\u0301"),
    "loose accent in a key": json.dumps({"cafe\u0301": ROWS[0], "b": ROWS[1]}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_predictions_read_the_same_in_every_shape_however_they_were_saved(file, shape):
    for edit in (str, *SAVED.values()):
        assert read_predictions(file(edit(SHAPES[shape]))) == {"café": "-a\r\n+\u2028\n", "b": ""}


def test_one_line_with_a_table_of_its_own_is_one_prediction(file):
    assert read_predictions(file(lines([ROWS[1] | {"usage": {"input": 1}}]))) == {"b": ""}


CALL = {"id": "1", "type": "function", "function": {"name": "repo", "arguments": json.dumps(LIST)}}
CHAT = [
    {"role": "Developer", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "Look."}], "tool_call_id": None},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": "a.py"},
]
USE = {"type": "Tool_Use", "id": "1", "name": "repo", "input": LIST}
ANTHROPIC = {
    "system": [{"type": "text", "text": "Be brief."}],
    "messages": [
        {"role": "user", "content": "Look."},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, USE]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": "a.py"}]},
    ],
}


@pytest.mark.parametrize("text", [lines(CHAT), json.dumps(CHAT, indent=1), json.dumps(ANTHROPIC, indent=1)])
def test_a_conversation_reads_the_same_in_every_shape_however_it_was_saved(file, text):
    for edit in (str, *SAVED.values()):
        assert read_conversation(file(edit(text))) == (
            Message(role="system", text="Be brief."),
            Message(role="user", text="Look."),
            Message(role="assistant", calls=(ToolCall(id="1", name="repo", arguments=LIST),)),
            Message(role="tool", call_id="1", text="a.py"),
        )


@pytest.mark.parametrize(
    ("read", "value", "said"),
    [
        (read_predictions, "\n", "is empty"),
        (read_predictions, [], "is empty"),
        (read_predictions, lines(ROWS) + "{oops}", "line 3"),
        (read_predictions, ROWS * 2, "`café` has two predictions"),
        (read_predictions, '{"b": {"model_patch": "1"}, "b": {"model_patch": "2"}}', "`b` occurs twice"),
        (read_predictions, {"a": ROWS[1]}, "under `a` says it is for `b`"),
        (
            read_predictions,
            [{"instance_id": "a", "patch": ""}],
            "1 has no `model_patch`. It has: instance_id",
        ),
        (read_predictions, [ROWS[0], ROWS[1] | {"model_patch": 3}], "prediction 2 needs"),
        pytest.param(read_predictions, "[" * 200_000, "nested more than", id="deep"),
        pytest.param(read_predictions, "1\n" * (MAX_VALUES + 1), "more than the limit", id="many"),
        *(
            pytest.param(read_predictions, "[" + item * MAX_PARTS, "3,000,000 strings", id=item)
            for item in ("{},", "[],", "0,")
        ),
        pytest.param(
            read_conversation, {"messages": [{}] * (MAX_VALUES + 1)}, "100,000 messages", id="wrapped"
        ),
        pytest.param(read_conversation, "[" * 99 + "]" * 99, "nested more than", id="less deep"),
        (read_conversation, CHAT[:3], "the last call, 1, has no result"),
        (read_conversation, [CHAT[2], CHAT[1]], "message 2: the call 1 before it has no result"),
        (read_conversation, CHAT[3:], "message 1: it answers no call"),
        (read_conversation, [{"role": "human", "content": "x"}], "its role is `human`"),
        (read_conversation, [{"role": "user", "content": [{"type": "input_image"}]}], "type `input_image`"),
        (read_conversation, [{"role": "user", "text": "x"}], "message 1 needs a `role`"),
        (read_conversation, [{"role": "assistant", "content": [USE | {"id": 1}]}], "message 1 needs"),
    ],
)
def test_an_unclear_file_is_refused_with_the_place_and_the_cause(file, read, value, said):
    with pytest.raises(InputError, match=f"my données.json.*{re.escape(said)}"):
        read(file(value))


def test_an_oversized_file_is_refused_unread(file):
    with (path := file("")).open("wb") as sparse:
        sparse.truncate(MAX_PREDICTIONS_BYTES + 1)
    for read in (read_predictions, read_conversation):
        with pytest.raises(InputError, match="larger than the limit"):
            read(path)


def test_a_stream_is_read_no_further_than_the_limit():
    with pytest.raises(InputError, match="larger than the limit"):
        read_conversation(Path("/dev/zero"))
