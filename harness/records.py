"""Frozen records: how they are hashed, and how they are read from files that people write."""

import difflib
import hashlib
import json
import re
import reprlib
import tomllib
import types
import typing
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError
from pydantic_core import from_json

from harness.errors import InputError, NewerFormatError
from harness.files import read_text

FORMAT = 1
"""The version of run folders, vaults and locks."""

MAX_TOML_BYTES = 1 << 20
MAX_NESTING = 50

# tomllib takes quadratic time over one long dotted key.
_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.){{0,99}}"|'[^'\n]{{0,99}}')[ \t]*){{{MAX_NESTING}}}"""
)
_JSON_PART = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|[,\[{]', re.DOTALL)
_SHAPES = {"tuple_type": "a list", "dict_type": "a table", "model_type": "a table", "string_type": "text"}


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)


R = TypeVar("R", bound=BaseModel)

AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Strings = Annotated[tuple[str, ...], BeforeValidator(lambda v: (v,) if isinstance(v, str) else v)]
"""A list of strings, or one string that stands for a list of one."""

Name = Annotated[str, StringConstraints(pattern=r"^\w[\w .+-]*$", max_length=100)]
"""The name of a task, a task set or an arm. It is safe as a file name."""

Digest = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]


def _storable(value: object) -> object:
    """JSON from outside may hold half a surrogate pair, NaN or endless nesting. A record may not."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="replace")
        return from_json(text)
    except (TypeError, ValueError, RecursionError):
        return reprlib.repr(value)


Json = Annotated[Any, BeforeValidator(_storable)]
Text = Annotated[
    str, BeforeValidator(lambda v: v.encode(errors="replace").decode() if isinstance(v, str) else v)
]


def digest(value: object) -> str:
    """The SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def load_toml(path: Path, model: type[R]) -> R:
    text = read_text(path, MAX_TOML_BYTES)
    try:
        if _LONG_KEY.search(text):
            raise RecursionError
        data = shallow(tomllib.loads(text))
    except ValueError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        raise too_deep(path) from None
    return parse(model, data, str(path))


def shallow(data: Any) -> Any:
    """The same data. Like the parser that gave it, this raises RecursionError if it is nested too deeply."""
    level = [data]
    for _ in range(MAX_NESTING):
        inner = (value.values() if isinstance(value, dict) else value for value in level)
        level = [item for items in inner for item in items if isinstance(item, dict | list)]
    if level:
        raise RecursionError
    return data


def more_parts(text: bytes | bytearray, limit: int) -> bool:
    """Whether JSON has more strings, commas and opening brackets. Parsing takes memory by the part."""
    return any(islice(_JSON_PART.finditer(text), limit, None))


def too_deep(path: Path) -> InputError:
    return InputError(f"{path}: its values are nested more than the limit of {MAX_NESTING} deep")


def load_json(path: Path, model: type[R]) -> R:
    return parse(model, read_stored(path), str(path))


def read_stored(path: Path) -> Any:
    """A stored record's JSON. One with a newer `format` is refused before anything else is judged."""
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    if isinstance(data, dict) and isinstance(found := data.get("format"), int) and found > FORMAT:
        raise NewerFormatError(
            f"{path} has format {found}, and this fixseal reads up to {FORMAT}. Upgrade it."
        )
    return data


def parse(model: type[R], data: object, where: str, context: object = None) -> R:
    """Validate `data`, or raise an error that names `where`, the key and the cause."""
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        # A misspelt key also makes the right one "missing", so unknown keys are told first.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    key = ".".join(str(part)[:100] for part in first["loc"] if part != "[key]")
    match first["type"]:
        case "extra_forbidden":
            name = str(first["loc"][-1])
            mend = suggest(name, _keys(model, first["loc"][:-1]))
            if name in model.model_fields and where.endswith(".toml"):
                mend = "Move it to the top of the file, above every [table]."
            raise InputError(f"{where}: unknown key `{key}`. {mend}")
        case "missing":
            raise InputError(f"{where}: `{key}` is missing")
        case "string_pattern_mismatch" if first["ctx"]["pattern"].startswith(r"^\w"):
            cause = f"{first['input']!r} is not a name: use letters, digits, spaces and . _ + -"
        case kind if kind in _SHAPES:
            cause = f"should be {_SHAPES[kind]}, not {type(first['input']).__name__}"
        case _:
            cause = first["msg"].removeprefix("Value error, ")
    raise InputError(f"{where}: `{key}`: {cause}" if key else f"{where}: {cause}")


def several(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of `known`, or lists them."""
    choices = {choice.lower(): choice for choice in known}
    if near := difflib.get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean `{choices[near[0]]}`?"
    listed = sorted(choices.values())
    more = ", ..." if len(listed) > 20 else ""
    return f"Choose from: {', '.join(listed[:20])}{more}." if listed else "There are none."


def _keys(annotation: Any, location: tuple[int | str, ...]) -> list[str]:
    """The keys allowed at `location` inside a value of this type."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType, Annotated):
        return [key for argument in arguments for key in _keys(argument, location)]
    if origin in (dict, list, tuple):
        return _keys(arguments[origin is dict], location[1:])
    if not (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return []
    if not location:
        return list(annotation.model_fields)
    field = annotation.model_fields.get(str(location[0]))
    return _keys(field.annotation, location[1:]) if field else []
