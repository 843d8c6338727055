"""The agents that fixseal knows how to start, and what a program is told about its model."""

import importlib.util
import os
from typing import NamedTuple

from harness.errors import InputError
from harness.models import ModelSpec
from harness.models.providers import PATHS, PROVIDERS, WireName
from harness.records import suggest

NO_MCP = "MCP needs an extra: run `pip install '.[mcp]'` in a clone."


class Preset(NamedTuple):
    program: str
    module: str
    """In `inside`. It starts the program, and hands back its report."""
    provider: str

    @property
    def wire(self) -> WireName:
        return PROVIDERS[self.provider].wire

    def key(self, model: ModelSpec | None) -> str:
        """Both programs insist on a key, even for a server that wants none."""
        key = os.environ.get(self.key_env(model), "").strip()
        return key or ("none" if model and not model.endpoint.needs_key else "")

    def key_env(self, model: ModelSpec | None) -> str:
        return model.endpoint.key_env if model else PROVIDERS[self.provider].key_env


PRESETS = {
    "claude-code": Preset("claude", "claude_code", "anthropic"),
    "codex": Preset("codex", "codex", "openai"),
}


def check(name: str, model: ModelSpec | None) -> Preset:
    if not (preset := PRESETS.get(name)):
        raise InputError(f"There is no preset `{name}`. {suggest(name, PRESETS)}")
    if not importlib.util.find_spec("mcp"):
        raise InputError(NO_MCP)
    if model:
        endpoint = model.endpoint
        # A compatible server is taken for chat completions unless told, but most serve Responses too.
        assumed = preset.wire == "responses" and endpoint.wire == "chat" and model.base_url and not model.wire
        if endpoint.wire != preset.wire and not assumed:
            raise InputError(
                f"`{name}` cannot call {model.name}. Give the arm a model {preset.provider}/NAME."
            )
        if model.params:
            raise InputError(f"`{name}` takes no model `params`. Give it flags of its own in `command`.")
        if endpoint.login or endpoint.url.query:
            raise InputError(f"`{name}` takes no login or query in `base_url`. Name a key in `key_env`.")
    return preset


def model_settings(model: ModelSpec | None, preset: Preset | None) -> dict[str, str]:
    """No credential is among them. A preset knows its own provider's address."""
    if not model:
        return {}
    provider, _, name = model.name.partition("/")
    if preset and preset.provider == provider and not model.base_url:
        return {"REPO_MODEL": name}
    url = model.endpoint.target.partition("?")[0].removesuffix(PATHS[model.endpoint.wire])
    return {"REPO_MODEL": name, "REPO_MODEL_URL": url}
