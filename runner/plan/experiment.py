"""Turn an experiment's file and options into a plan: arms, a budget and tasks."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from harness import patches
from harness.agents.command import Command
from harness.agents.function import Function
from harness.agents.loop import Loop
from harness.errors import InputError
from harness.files import read_text
from harness.models import ModelSpec
from harness.records import Name, Record, parse, suggest
from harness.tool import Budget
from runner.plan import prompts
from runner.plan.arm import CONTROLS, Arm, Card, Control, Predictions
from runner.plan.config import (
    DEFAULT_SET,
    ArmSettings,
    CardSettings,
    Options,
    load_config,
    named,
    overlay_model,
    spelling,
)
from runner.plan.inputs import read_conversation, read_predictions
from sealer.source import locate, on_disk
from sealer.vault import LIKE_AN_ADDRESS, is_remote

RUNS = Path("runs")
Agents = Mapping[str, Callable[..., object]]

_KINDS = ("command", "preset", "predictions")
_NO_MODEL = (
    "The arm `{}` needs a model. Name one, like this:\n"
    "  runner eval --seat --bare --model deepseek/NAME\n"
    "or set FIXSEAL_MODEL, or `name` under [model] in runner.toml. `runner eval` alone runs the controls."
)


class Plan(Record):
    arms: dict[Name, Arm]
    budget: Budget

    def cells(self, tasks: int) -> int:
        return tasks * sum(arm.repeats for arm in self.arms.values())

    def meaning(self) -> dict[str, Any]:
        arms = {name: arm.meaning() for name, arm in self.arms.items()}
        return {"arms": arms, "budget": self.budget.model_dump(mode="json", exclude_none=True)}


class Experiment:
    """A file and the options over it. Without `find_file`, a runner.toml that lies here is not read."""

    def __init__(self, options: Options, agents: Agents | None = None, find_file: bool = True) -> None:
        self.options, self.agents = options, agents or {}
        self.config, self.file = load_config(options.config, find_file)
        self.base = self.file.parent if self.file else Path.cwd()
        self.where = str(options.config or (self.file and self.file.name) or "the options")
        self.prereg = None if options.explore else self.config.prereg
        self.sandbox = options.sandbox or self.config.sandbox
        self.jobs = options.jobs or self.config.jobs
        self.max_cost = options.max_cost or self.config.max_cost

        vault, base = (options.vault, Path.cwd()) if options.vault else (self.config.vault, self.base)
        self.vault = (
            vault if not vault or LIKE_AN_ADDRESS.match(vault) else str(base / Path(vault).expanduser())
        )
        written = (self.config.prereg and self.config.prereg.batches) or [self.config.taskset or DEFAULT_SET]
        self.sets = (
            [anchor(options.taskset, Path.cwd())]
            if options.taskset
            else [anchor(n, self.base) for n in written]
        )
        """One for each batch: a folder's full path, or a name."""

        name = options.model or (None if "name" in self.config.model else os.environ.get("FIXSEAL_MODEL"))
        flags = {key: value for key, value in (("name", name), ("base_url", options.base_url)) if value}
        if options.model:
            parse(ModelSpec, {"name": name}, "--model")  # here, or the file would get the blame
        # Alone, --base-url says where the file's own model is today, so its key goes with it.
        moved = not name or named(flags) == named(self.config.model)
        self.model = self.config.model | flags if moved else overlay_model(self.config.model, flags)

    def spelling(self, name: str) -> str:
        return name if name in self.agents else spelling(name, [*self.config.arms, *self.agents])

    def arm_names(self) -> list[str]:
        """Those asked for; else the plan's; else the file's; else seat and bare; else the controls."""
        extra = [*self.agents, *(["predictions"] if self.options.predictions else [])]
        typed = [self.spelling(name) for name in self.options.arms]
        asked = [*(name for name in extra if name not in typed), *typed]
        planned = self.config.prereg.arms if self.config.prereg else ()
        if planned and set(asked) <= set(planned) and not self.options.arms:
            asked = []
        declared = list(self.config.arms)
        if "name" in self.model and set(declared) <= set(prompts.PROMPTS):
            declared = list(prompts.PROMPTS)
        names = list(dict.fromkeys(asked or planned or declared or CONTROLS))
        return list(planned) if set(names) == set(planned) else names

    def plan(self, names: Sequence[str] | None = None) -> Plan:
        flags = self.options.model_dump(include={"calls", "seconds", "cost"}, exclude_none=True)
        self._refuse_shared_server()
        arms = {name: self._arm(name) for name in names or self.arm_names()}
        if len({name.casefold() for name in arms}) < len(arms):
            raise InputError(f"{self.where}: two arms' names differ only in letter case")
        # Through a dump, so that `seconds = 600` and the default, an integer, give one digest.
        budget = self.config.budget.model_dump() | flags
        return parse(Plan, {"arms": arms, "budget": budget}, self.where)

    def private(self) -> list[Path]:
        """The folders that no agent may see."""
        sets = [folder for name in self.sets if (folder := locate(name))]
        vault = [] if not self.vault or is_remote(self.vault) else [Path(self.vault)]
        return [path.resolve() for path in (*sets, *vault, RUNS, self.options.out or RUNS)]

    def _lineage(self, name: str) -> Iterator[tuple[str, ArmSettings]]:
        """The arm, then each arm that it extends."""
        seen: list[str] = []
        current: str | None = name
        while current:
            if current in seen:
                raise InputError(
                    f"{self.where}: arms extend each other in a circle: {' -> '.join([*seen, current])}"
                )
            known = [*self.config.arms, *self.agents, *prompts.PROMPTS, *CONTROLS]
            if current not in known:
                by = f", which `{seen[-1]}` extends" if seen else ""
                place = f"{self.where}: " if seen else "" if self.file else "No runner.toml is here. "
                raise InputError(f"{place}There is no arm `{current}`{by}. {suggest(current, known)}")
            seen.append(current)
            settings = self.config.arms.get(current, ArmSettings())
            yield current, settings
            current = settings.extends and self.spelling(settings.extends)

    def _arm(self, name: str) -> Arm:
        if name == "predictions" and self.options.predictions:
            return self._predictions(self.options.predictions)
        lineage = list(self._lineage(name))[::-1]
        keys: dict[str, Any] = {}
        model = self.model
        for _, layer in lineage:
            given = {key: getattr(layer, key) for key in layer.model_fields_set}
            if given.keys() & _KINDS:
                keys = {key: value for key, value in keys.items() if key not in _KINDS}
            keys |= given
            model = overlay_model(model, layer.model or {})
        settings, root = ArmSettings(**keys), lineage[0][0]
        shared: dict[str, Any] = {"repeats": self.options.repeats or settings.repeats or self.config.repeats}

        def allow(kind: str, *usable: str) -> None:
            if unusable := sorted(keys.keys() - {"extends", *usable}):
                raise InputError(f"{self.where}: `arms.{name}`: {kind} cannot use `{unusable[0]}`")

        if settings.predictions:
            allow("an arm of predictions", "predictions")
            return self._predictions([on_disk(self.base, file) for file in settings.predictions])
        functions = [self.agents[layer] for layer, _ in lineage if layer in self.agents]
        if root in CONTROLS and not functions:
            allow(f"the control `{root}`", "repeats")
            return Arm(agent=Control(replays=root), **shared)

        common = ("system", "cards", "vote", "repeats")
        cards = tuple(self._card(name, card) for card in settings.cards)
        if len({card.name for card in cards}) < len(cards):
            raise InputError(
                f"{self.where}: `arms.{name}.cards`: two files have one name. "
                "Rename one, or join the triggers of one file with `|`."
            )
        shared |= {"vote": settings.vote, "cards": cards}
        system = self._text(settings.system) if settings.system else None
        if functions:
            allow("a Python agent", *common)
            return Arm(agent=Function.of(functions[-1]), system=system, **shared)
        spec = parse(ModelSpec, model, f"{self.where}: the model of `{name}`") if "name" in model else None
        if settings.command is not None or settings.preset:
            allow("a command arm", *common, "model", "command", "preset", "mounts", "state", "env")
            given = settings.model_dump(include={"command", "preset", "mounts", "state", "env"})
            try:
                agent = Command.build(**given, model=spec, base=self.base, private=self.private())
            except InputError as error:
                raise InputError(f"{self.where}: `arms.{name}`: {error}") from None
            return Arm(agent=agent, system=system, **shared)

        allow("an arm with no `command`", *common, "model", "context")
        if spec is None:
            raise InputError(_NO_MODEL.format(name))
        saved = read_conversation(on_disk(self.base, settings.context)) if settings.context else ()
        system = (
            system
            or "\n\n".join(m.text for m in saved if m.role == "system")
            or prompts.PROMPTS.get(root, prompts.BARE)
        )
        context = tuple(message for message in saved if message.role != "system")
        return Arm(agent=Loop(model=spec), system=f"{system}\n\n{prompts.CLOSING}", context=context, **shared)

    def _refuse_shared_server(self) -> None:
        """With no name beside them, nothing says whose server and key these are."""
        providers = sorted({named(arm.model or {})[0] for arm in self.config.arms.values()} - {""})
        if "name" not in self.model and self.model.keys() & {"base_url", "key_env"} and len(providers) > 1:
            raise InputError(
                f"{self.where}: a `base_url` or `key_env` with no model's `name` beside it would serve both "
                f"{providers[0]} and {providers[1]}. Move it into the `model` of the arm that it is for."
            )

    def _predictions(self, files: Sequence[Path]) -> Arm:
        patches.git_module()  # without git, every patch would fail
        return Arm(agent=Predictions(patches=tuple(map(read_predictions, files))), repeats=len(files))

    def _card(self, arm: str, card: CardSettings) -> Card:
        try:
            re.compile(card.trigger)
        except (re.error, RecursionError, OverflowError) as error:
            raise InputError(
                f"{self.where}: `arms.{arm}.cards`: {card.trigger!r} is not a pattern: {error}"
            ) from None
        return Card(name=on_disk(self.base, card.file).stem, trigger=card.trigger, text=self._text(card.file))

    def _text(self, file: str) -> str:
        if not os.path.isfile(path := on_disk(self.base, file)):
            raise InputError(f"{self.where}: there is no file {file[:200]!r} in {self.base}")
        if not (text := read_text(path).strip()):
            raise InputError(f"{path} is empty")
        return text


def anchor(name: str, base: Path) -> str:
    """A set's name that means the same from any folder."""
    folder = locate(name, base)
    if folder and folder == on_disk(base, name).resolve():
        return str(folder)
    return str(base / name) if "/" in name else name
