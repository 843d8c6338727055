"""The providers, and how a name and a base URL become one endpoint with one key."""

import base64
import os
import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from harness.errors import InputError

WireName = Literal["chat", "messages", "responses"]
PATHS: dict[WireName, str] = {"chat": "/chat/completions", "messages": "/messages", "responses": "/responses"}
_PUBLIC_QUERY = ("api-version",)


class Provider(NamedTuple):
    url: str
    wire: WireName
    key_env: str
    domain: str | None = None
    """Of a hosted provider, which needs a key."""
    reports_cost: bool = False
    pads: bool = False
    """It sends blank bytes while the model works. From any other server they mean a queue."""
    serial: bool = False
    """It answers one request at a time, and does not say how long one waited."""


PROVIDERS = {
    "anthropic": Provider("https://api.anthropic.com/v1", "messages", "ANTHROPIC_API_KEY", "anthropic.com"),
    "deepseek": Provider("https://api.deepseek.com/v1", "chat", "DEEPSEEK_API_KEY", "deepseek.com"),
    "ollama": Provider("http://localhost:11434/v1", "chat", "OLLAMA_API_KEY", serial=True),
    "openai": Provider("https://api.openai.com/v1", "responses", "OPENAI_API_KEY", "openai.com"),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1", "chat", "OPENROUTER_API_KEY", "openrouter.ai", True, True
    ),
}


@dataclass(frozen=True)
class Endpoint:
    url: SplitResult = field(repr=False)
    """With its credentials."""
    wire: WireName
    provider: Provider
    """Whose key and habits apply: the host's owner if it is known, else the one that was named."""
    key_env: str
    needs_key: bool

    @property
    def target(self) -> str:
        """The URL to request."""
        return self.url._replace(netloc=self.url.netloc.rpartition("@")[2]).geturl()

    @property
    def login(self) -> str:
        """The URL's user and password, for Basic authentication."""
        pair = f"{unquote(self.url.username or '')}:{unquote(self.url.password or '')}"
        return "" if pair == ":" else base64.b64encode(pair.encode()).decode()

    def key(self) -> str:
        key = os.environ.get(self.key_env, "").strip()
        if self.needs_key and not key:
            raise InputError(f"{self.key_env} is not set. Export it with the key for {self.url.hostname}.")
        if not re.fullmatch(r"[ -~]*", key):
            raise InputError(f"{self.key_env} holds a character that no key has. Export the key again.")
        return key

    def secrets(self, key: str) -> list[str]:
        """Each credential in each form that a server might echo, the longest first."""
        values = [pair.rpartition("=")[2] for pair in self.url.query.split("&") if not _is_public(pair)]
        written = [self.url.username or "", self.url.password or "", *values]
        forms = {key, key.replace("/", r"\/"), self.login, *written, *map(unquote, written)}
        return sorted(forms - {""}, key=len, reverse=True)


def locate(name: str, base_url: str | None, wire: WireName | None, key_env: str | None) -> Endpoint:
    """Raises ValueError if the settings would send a key where it does not belong."""
    named = PROVIDERS[name]
    url = urlsplit(base_url or named.url)
    owner = _owner(url)
    provider = owner or named
    if provider.domain and owner and url.scheme != "https":
        raise ValueError(f"`base_url` would send the key for {url.hostname} in the clear. Use https://")
    if owner and key_env != owner.key_env and any(key_env == p.key_env for p in PROVIDERS.values()):
        raise ValueError(
            f"{key_env} is another provider's key, and is not sent to {url.hostname}. "
            f"Drop `key_env` to use {owner.key_env}."
        )
    path = url.path.rstrip("/")
    spelt = next((found for found, ending in PATHS.items() if path.endswith(ending)), None)
    compatible = named.wire == "responses" and owner is not named
    wire = wire or spelt or ("chat" if compatible else named.wire)
    # Anthropic's base URLs stop before the version, even behind a gateway that has a /v1 of its own.
    versioned = re.search(r"/v\d\w*$" if wire == "messages" else r"/v\d\w*(/|$)", path)
    root = path.removesuffix(PATHS[spelt]) if spelt else path if versioned else f"{path}/v1"
    url = url._replace(path=root + PATHS[wire], fragment="")
    return Endpoint(
        url, wire, provider, key_env or provider.key_env, bool(key_env or (owner and owner.domain))
    )


def without_credentials(url: str) -> str:
    """Any query value may be a key, so all but the known public ones go."""
    parts = urlsplit(url)
    pairs = [
        pair if _is_public(pair) else re.sub(r"^[^=]*$|(?<==).*", "", pair) for pair in parts.query.split("&")
    ]
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="&".join(pairs), fragment="").geturl()


def _is_public(pair: str) -> bool:
    return pair.partition("=")[0].lower() in _PUBLIC_QUERY


def _owner(url: SplitResult) -> Provider | None:
    host = f".{url.hostname}".rstrip(".")
    hosted = (p for p in PROVIDERS.values() if p.domain and host.endswith(f".{p.domain}"))
    ollama = PROVIDERS["ollama"]
    return next(hosted, ollama if url.port == urlsplit(ollama.url).port else None)
