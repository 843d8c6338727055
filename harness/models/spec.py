"""Which model to call, where, and at what price."""

import json
import re
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, NonNegativeFloat, field_serializer, field_validator, model_validator

from harness.events import Usage
from harness.models.providers import PROVIDERS, Endpoint, WireName, locate, without_credentials
from harness.records import AnyCase, Record, parse, suggest

_CONVERSATION = {"model", "messages", "input", "system", "instructions", "tools", "functions"}
_DELIVERY = {"stream", "stream_options", "n", "background", "conversation", "previous_response_id"}
_CREDENTIALS = {"api_key", "apikey", "api-key", "authorization", "headers", "extra_headers"}


class Price(Record):
    """For a million tokens. Cache reads and writes that have no price of their own cost as `input`."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None

    def of(self, usage: Usage) -> float:
        fresh = max(usage.input - usage.cached - usage.cache_written, 0)
        return (
            fresh * self.input
            + usage.cached * (self.input if self.cached is None else self.cached)
            + usage.cache_written * (self.input if self.cache_write is None else self.cache_write)
            + usage.output * self.output
        ) / 1e6


class ModelSpec(Record):
    """A dump holds no credentials, so a spec that is rebuilt from one has lost those of its URL."""

    model_config = ConfigDict(hide_input_in_errors=True)

    name: str
    """`PROVIDER/NAME`."""
    base_url: str | None = Field(default=None, repr=False)
    wire: Annotated[WireName | None, AnyCase] = None
    key_env: str | None = None
    price: Price | None = None
    params: dict[str, Any] = {}
    """Added to each request's body as they are."""

    @property
    def endpoint(self) -> Endpoint:
        return locate(self.name.partition("/")[0], self.base_url, self.wire, self.key_env)

    @property
    def priced(self) -> bool:
        """Whether replies will have a cost."""
        return self.price is not None or self.endpoint.provider.reports_cost

    def check(self) -> None:
        """Raise InputError, with no request made, if this model cannot be called from here."""
        parse(ModelSpec, dict(self), "model").endpoint.key()  # again, because model_copy does not validate

    @field_serializer("base_url")
    def _public_url(self, url: str | None) -> str | None:
        return url and without_credentials(url)

    @field_validator("name")
    @classmethod
    def _known_provider(cls, name: str) -> str:
        provider, _, model = (part.strip() for part in name.partition("/"))
        if not (provider and model and model.isprintable()) or ":" in provider:
            raise ValueError(f"write the model as PROVIDER/NAME, with one of {', '.join(PROVIDERS)}")
        if provider.lower() not in PROVIDERS:
            raise ValueError(
                f"unknown provider `{provider}`. {suggest(provider, PROVIDERS)} "
                "For any other server, use openai/NAME with a base URL."
            )
        return f"{provider.lower()}/{model}"

    @field_validator("base_url")
    @classmethod
    def _usable_url(cls, url: str | None) -> str | None:
        if url is not None and not _is_url(url := url.strip()):
            # It is not shown: in a URL that does not parse, a password could be anywhere.
            raise ValueError(
                "not a URL like http://localhost:8080/v1. Percent-encode any / ? # or space in a password."
            )
        return url

    @field_validator("key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"(?!.*(?=[^_]*\d)[^_]{20})[A-Za-z_]\w*", name, re.ASCII):
            raise ValueError("give the name of the environment variable that holds the key, not the key")
        return name

    @field_validator("params")
    @classmethod
    def _free_params(cls, params: dict[str, Any]) -> dict[str, Any]:
        for name, value in params.items():
            if name.lower() in _CREDENTIALS:
                raise ValueError(f"`{name}` would be saved with the run. Name a variable in `key_env`.")
            if name.lower() in _CONVERSATION | _DELIVERY:
                raise ValueError(f"`{name}` is reserved, because fixseal conducts the exchange. Remove it.")
            try:
                json.dumps(value, allow_nan=False)
            except (TypeError, ValueError):
                raise ValueError(f"`{name}` cannot be sent as JSON. Quote a date, and drop nan.") from None
        return params

    @model_validator(mode="after")
    def _key_stays_with_its_provider(self) -> Self:
        _ = self.endpoint
        return self


def _is_url(text: str) -> bool:
    try:
        url = urlsplit(text)
        host = (url.hostname or "").encode("idna").decode()
        usable = url.scheme in ("http", "https") and url.port != 0 and re.fullmatch(r"[\w.:-]+", host)
    except ValueError:
        return False
    # `http://user:12/34@host` parses, with part of the password as its port and the rest as its path.
    misread = re.search(r"[^/]@", url.path) or "@" in url.fragment or (not url.path and "@" in url.query)
    return bool(usable) and not misread and text.isprintable() and " " not in text
