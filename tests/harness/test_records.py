"""Records: digests, and what is said of a file that cannot be read."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import InputError, NewerFormatError
from harness.records import FORMAT, MAX_TOML_BYTES, Json, Name, Record, digest, load_json, load_toml, suggest


class Inner(Record):
    trigger: str
    extra: Json = None


class Outer(Record):
    name: Name = "x"
    one: Inner | None = None
    many: dict[Name, tuple[Inner, ...]] = {}


def test_a_digest_follows_values_and_not_the_order_of_keys():
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1}) != digest({"a": 2, "b": 1})


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('nmae = "x"', "unknown key `nmae`. Did you mean `name`?"),
        ('NAME = "x"', "Did you mean `name`?"),
        ('one.triger = "x"', "unknown key `one.triger`. Did you mean `trigger`?"),
        ('many.a = [{ triger = "x" }]', "unknown key `many.a.0.triger`. Did you mean `trigger`?"),
        ("zzz = 1", "Choose from: many, name, one."),
        ("one = {}", "`one.trigger` is missing"),
        ('many.a = "x"', "`many.a`: should be a list, not str"),
        ('name = "../x"', "'../x' is not a name"),
        ('many."a/b" = []', "`many.a/b`: 'a/b' is not a name"),
        ('\nname = "x', "not valid TOML"),
        ('name = "x"\nname = "y"\n', "line 2"),
        (b'\nname = "caf\xe9"', "line 2 is not UTF-8"),
        pytest.param("name = " + "1" * 5000, "not valid TOML", id="endless number"),
        pytest.param("name = " + "[" * 100_000, "nested more than", id="lists"),
        pytest.param("one.extra = " + "[" * 60 + "]" * 60, "nested more than", id="fewer lists"),
        pytest.param("a" + ".a" * 400_000 + " = 1", "nested more than", id="dotted key"),
        pytest.param("[a" + ' . "a"' * 100_000 + "]", "nested more than", id="dotted table"),
        pytest.param("#" * (MAX_TOML_BYTES + 1), "larger than the limit", id="large"),
    ],
)
def test_bad_toml_names_the_file_the_place_and_the_cause(tmp_path, text, said):
    (path := tmp_path / "x.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(InputError) as caught:
        load_toml(path, Outer)
    assert str(caught.value).startswith(f"{path}: ")
    assert said in str(caught.value)


def test_a_newer_format_is_told_before_its_unknown_keys(tmp_path):
    (path := tmp_path / "x.json").write_text(json.dumps({"format": FORMAT + 1, "novel": 1}))
    with pytest.raises(NewerFormatError, match="Upgrade"):
        load_json(path, Outer)


def test_a_long_list_of_choices_is_cut():
    assert suggest("zzz", map(str, range(100))).endswith(", ....")


@given(st.recursive(st.floats() | st.text(st.characters()) | st.binary(), st.lists, max_leaves=5))
def test_any_outside_value_can_be_stored_and_read_back(value):
    record = Inner(trigger="", extra=value)
    assert Inner.model_validate_json(record.model_dump_json()) == record
