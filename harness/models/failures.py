"""The one table from what a server said to what is done about it."""

import json
import re
import time
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal, NamedTuple

Kind = Literal["billing", "key", "setup", "rejected", "context", "refusal", "garbled", "transient", "down"]
"""`garbled`: the server could not parse its own model's output. `down`: no connection was made.
`rejected`: any other 4xx."""


class Failure(Exception):
    """One request gave no reply. The text is the server's, and may hold a key."""

    def __init__(self, kind: Kind, text: str, wait: float | None = None) -> None:
        super().__init__(text)
        self.kind, self.wait = kind, wait


class _Rule(NamedTuple):
    kind: Kind
    codes: str
    """Matches the whole of the error's `type` or `code`, under any status."""
    words: str
    """Is searched for in its message, but only under one of `statuses`."""
    statuses: Container[int]


# A message may quote the model's output, which must not be able to write itself a fatal error. So what
# the model causes comes first, and the words of a fatal error count only before any quotation.
# No words count under 429, where plain rate limits also speak of quotas and billing.
_UNQUOTED = r"""^(?:(?! ')[^"`{\[])*?"""
_BY_BODY = (
    _Rule(
        "garbled",
        "tool_use_failed|output_parse_failed",
        r"^(failed to parse (tool call|input at pos)|error parsing tool call|the model produced output)",
        (200, 400, 500),
    ),
    _Rule(
        "context",
        "context_length_exceeded|exceed_context_size_error|string_above_max_length|request_too_large",
        r"maximum (context|prompt|model) length|(prompt|input) is too long|context[ _](length|window|limit)"
        r"|available context size|exceeds the maximum number of tokens|exceeded model token limit",
        (200, 400, 422, 500),
    ),
    _Rule(
        "refusal",
        r"content_filter|invalid_prompt|\w+_policy(_violation)?",
        r"content exists risk|content filtering policy|requires moderation",
        (200, 400, 403),
    ),
    _Rule(
        "billing",
        r"insufficient_quota|credit_balance_exhausted|billing_\w+|\w+_(spend|usage)_limit_(exceeded|reached)",
        rf"{_UNQUOTED}(billing|credit balance|(usage|spend\w*|key) limit"
        r"|insufficient (balance|credit|funds|quota))",
        (200, 400, 403),
    ),
    _Rule(
        "key",
        "invalid_api_key|authentication_error",
        rf"{_UNQUOTED}(valid|incorrect) api.key",
        (200, 400, 403),
    ),
    _Rule("setup", "model_not_found|data_residency_mismatch", r"^tools param requires --jinja", (500,)),
)
_BY_STATUS: dict[int, Kind] = {
    **dict.fromkeys((*range(300, 400), 404, 405, 407, 410), "setup"),
    **dict.fromkeys((200, 408, 409, 425, 429, 499, *range(500, 600)), "transient"),
    401: "key",
    402: "billing",
    413: "context",
}


def classify(status: int, headers: Mapping[str, str], body: bytes) -> Failure:
    """Judge an error by its body first, and then by its status. It may have come under a 200."""
    message, codes = _read(body)
    said = f"HTTP {status}: {message or 'no message'}"
    if status == 200:
        status = next((int(code) for code in codes if re.fullmatch(r"[45]\d\d", code)), status)
    for rule in _BY_BODY:
        if any(re.fullmatch(rule.codes, code) for code in codes) or (
            status in rule.statuses and re.search(rule.words, message[:2000], re.IGNORECASE)
        ):
            return Failure(rule.kind, said)
    kind, wait = _BY_STATUS.get(status, "rejected"), _wait(headers)
    if headers.get("x-should-retry") == "true" or (status == 402 and wait is not None):
        kind = "transient"
    elif headers.get("x-should-retry") == "false" and kind == "transient":
        wait = float("inf")
    if 300 <= status < 400:
        said = f"HTTP {status}: a redirect, which is not followed"
    return Failure(kind, said, wait)


def redact(text: str, secrets: Iterable[str]) -> str:
    """A server's words as one short printable line, without credentials or their half-masked echoes."""
    for secret in secrets:
        # A stand-in key such as `x` must not eat the letters of other words.
        pattern = re.escape(secret) if len(secret) > 5 else rf"(?<!\w){re.escape(secret)}(?!\w)"
        text = re.sub(pattern, "***", text)
    words = "".join(c if c.isprintable() else " " for c in text[:2000]).split()
    return " ".join("***" if "****" in word else word for word in words)[:400]


def _read(body: bytes) -> tuple[str, list[str]]:
    """An error's message, and its types and codes."""
    try:
        error: Any = json.loads(body)
    except (ValueError, RecursionError):
        return body.decode(errors="replace").strip(), []
    if isinstance(error, list) and error:
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error") or error
    if not isinstance(error, dict):
        return str(error), []
    details, metadata = (v if isinstance(v := error.get(k), dict) else {} for k in ("details", "metadata"))
    codes = [error.get("code"), error.get("type"), details.get("error_code"), metadata.get("error_type")]
    message = error.get("message") or error.get("detail") or error
    return f"{message} {metadata.get('raw') or ''}".strip(), [str(code) for code in codes if code]


def _wait(headers: Mapping[str, str]) -> float | None:
    """The seconds that the server asks for."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "")):
            return float(value) * unit
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    return None
