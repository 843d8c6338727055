"""An experiment's file, and the options that override it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, StringConstraints, model_validator

from harness.models import ModelSpec
from harness.records import AnyCase, Name, Record, Strings, load_toml, parse
from harness.tool import Budget
from runner.plan.arm import CONTROLS
from runner.plan.prompts import PROMPTS
from runner.stats.decision import Rule

DEFAULT_FILE = Path("runner.toml")
DEFAULT_SET = "fix6-v1"

Repeats = Annotated[int, Field(ge=1, le=10_000, strict=True)]
Jobs = Annotated[int, Field(ge=1, le=2000)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
_ByName = BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)
_OneOrMore = BeforeValidator(lambda value: (value,) if isinstance(value, str | Path) else value)


class CardSettings(Record):
    trigger: str
    file: str


class ArmSettings(Record):
    extends: Name | None = None
    model: Annotated[dict[str, Any], _ByName] | None = None
    """Keys of a ModelSpec, laid over those of the model that the arm would otherwise have."""
    repeats: Repeats | None = None
    system: str | None = None
    context: str | None = None
    cards: tuple[CardSettings, ...] = ()
    vote: Annotated[int, Field(ge=1, le=100, strict=True)] = 1
    command: tuple[str, ...] | None = None
    preset: Annotated[str, AnyCase] | None = None
    mounts: Strings = ()
    state: str | None = None
    env: Strings = ()
    predictions: Strings = ()
    """One file for each repeat."""


class Prereg(Rule):
    id: Words
    hypothesis: Words
    prediction: Words
    treatment: Name
    control: Name
    also: Strings = ()
    """Further arms to run. The decision does not read them."""
    batches: Strings = ()
    predicted: dict[str, Annotated[float, Field(ge=0, le=1)]] = {}

    @model_validator(mode="after")
    def _arms_differ(self) -> "Prereg":
        if len(set(self.arms)) < len(self.arms):
            raise ValueError("`treatment`, `control` and `also` must name different arms")
        if len(set(self.batches)) < len(self.batches):
            raise ValueError("`batches` names a task set twice")
        if stray := [arm for arm in self.predicted if arm not in self.arms]:
            raise ValueError(f"`predicted` names `{stray[0]}`, which is not one of the plan's arms")
        return self

    @property
    def arms(self) -> tuple[str, ...]:
        return (self.treatment, *self.also, self.control)


class Config(Record):
    """runner.toml"""

    taskset: str | None = None
    vault: str | None = None
    sandbox: Annotated[str, AnyCase] | None = None
    repeats: Repeats = 1
    jobs: Jobs | None = None
    max_cost: PositiveFloat | None = None
    model: Annotated[dict[str, Any], _ByName] = {}
    budget: Budget = Budget()
    arms: dict[Name, ArmSettings] = {}
    prereg: Prereg | None = None

    @model_validator(mode="before")
    @classmethod
    def _one_spelling_for_each_arm(cls, data: Any) -> Any:
        arms, prereg = data.get("arms", {}), data.get("prereg")
        if not isinstance(arms, dict):
            return data
        if len({name.casefold() for name in arms}) < len(arms):
            raise ValueError("two arms' names differ only in letter case")
        data = data | {"arms": _spelt(arms, arms)}
        if isinstance(prereg, dict):
            naming = prereg.keys() & {"treatment", "control", "also", "predicted"}
            data["prereg"] = prereg | {key: _spelt(prereg[key], arms) for key in naming}
        return data


def spelling(name: str, declared: Iterable[str]) -> str:
    """An arm's name as it is built in or declared, in whatever letter case it was typed."""
    known = {arm.casefold(): arm for arm in (*declared, *PROMPTS, *CONTROLS)}
    return known.get(name.casefold(), name)


def _spelt(names: object, declared: Iterable[str]) -> object:
    match names:
        case str():
            return spelling(names, declared)
        case list():
            return [_spelt(name, declared) for name in names]
        case dict():
            return {spelling(name, declared): value for name, value in names.items()}
    return names


class Options(Record):
    """The flags of `runner eval`, and the keywords of `evaluate`. Paths start at the current folder."""

    config: Path | None = None
    arms: Strings = ()
    taskset: Annotated[str, BeforeValidator(str)] | None = None
    tasks: Strings = ()
    model: str | None = None
    base_url: str | None = None
    predictions: Annotated[tuple[Path, ...], _OneOrMore] = ()
    repeats: Repeats | None = None
    calls: PositiveInt | None = None
    seconds: PositiveFloat | None = None
    cost: PositiveFloat | None = None
    explore: bool = False
    # None of what follows changes what a run means.
    out: Path | None = None
    vault: Annotated[str, BeforeValidator(str)] | None = None
    sandbox: str | None = None
    jobs: Jobs | None = None
    max_cost: PositiveFloat | None = None
    cluster: str | None = None
    quiet: bool = False


def load_config(path: Path | None, find: bool) -> tuple[Config, Path | None]:
    """The file that was named, else runner.toml if there is one; and its full path."""
    if path is None and not (find and DEFAULT_FILE.exists()):
        return Config(), None
    path = path or DEFAULT_FILE
    config = load_toml(path, Config)
    tables = {"model": config.model} | {f"arms.{name}.model": arm.model for name, arm in config.arms.items()}
    for place, keys in tables.items():
        if keys:  # Now, because a misspelt `name` would run the controls. `key_env` needs the whole model.
            parse(ModelSpec, {"name": "openai/-"} | keys | {"key_env": None}, f"{path}: [{place}]")
    return config, path.absolute()


def overlay_model(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Another provider inherits nothing, another server no key, and another model no price or params."""
    (old_provider, old), (provider, new) = named(under), named(over)
    if old and new and old_provider != provider:
        return over
    dropped = {"price", "params"} if old and new and old != new else set()
    if "base_url" in over and (old or "base_url" in under) and _server(under) != _server(over):
        dropped |= {"key_env", "wire"}
    return {key: value for key, value in under.items() if key not in dropped} | over


def named(model: dict[str, Any]) -> tuple[str, str]:
    """A model's provider and its name there. Both are empty if it has none."""
    provider, _, name = model.get("name", "").partition("/")
    return provider.strip().lower(), name.strip() or provider


def _server(model: dict[str, Any]) -> str:
    with suppress(ValueError):
        return urlsplit(str(model.get("base_url", "")).strip()).netloc.rpartition("@")[2].lower()
    return ""
