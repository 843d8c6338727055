"""An experiment's file, and the options that override it."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, StringConstraints, model_validator

from harness.models import ModelSpec
from harness.records import AnyCase, Name, Record, Strings, load_toml
from harness.tool import Budget
from runner.stats.decision import Rule

DEFAULT_FILE = Path("runner.toml")
DEFAULT_SET = "fix6-v1"

Repeats = Annotated[int, Field(ge=1, le=10_000, strict=True)]
Jobs = Annotated[int, Field(ge=1, le=2000)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
_ByName = BeforeValidator(lambda value: {"name": value} if isinstance(value, str) else value)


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
    sandbox: str | None = None
    repeats: Repeats = 1
    jobs: Jobs | None = None
    max_cost: PositiveFloat | None = None
    model: Annotated[dict[str, Any], _ByName] = {}
    budget: Budget = Budget()
    arms: dict[Name, ArmSettings] = {}
    prereg: Prereg | None = None


class Options(Record):
    """The flags of `runner eval`, and the keywords of `evaluate`. Paths start at the current folder."""

    config: Path | None = None
    arms: Strings = ()
    taskset: Annotated[str, BeforeValidator(str)] | None = None
    tasks: Strings = ()
    model: str | None = None
    base_url: str | None = None
    predictions: tuple[Path, ...] = ()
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
    return load_toml(path or DEFAULT_FILE, Config), (path or DEFAULT_FILE).absolute()


def overlay_model(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Another provider inherits nothing, so its key stays its own. Another model inherits the server."""
    old, new = (str(keys.get("name", "")) for keys in (under, over))
    if not old or not new or old == new:
        return under | over
    same_provider = old.partition("/")[0].lower() == new.partition("/")[0].lower()
    server = set(ModelSpec.model_fields) - {"price", "params"} if same_provider else set()
    return {key: value for key, value in under.items() if key in server} | over
