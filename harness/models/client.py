"""A model over HTTP, in any wire format: ask, retry, and say what it cost."""

import json
import math
import random
import time
from collections.abc import Iterator, Sequence
from itertools import count

import httpx
import tenacity

from harness.clock import Clock
from harness.errors import InputError, ProviderError
from harness.events import Message, Reply, ToolCall
from harness.models import chat, responses, transport
from harness.models import messages as anthropic
from harness.models.base import ContextOverflow, ToolSpec
from harness.models.failures import Failure, classify, redact
from harness.models.providers import without_credentials
from harness.models.spec import ModelSpec
from harness.models.wire import Body, Turn, Wire

FIRST_BACKOFF = 0.25
"""Seconds. Each wait is twice the last, up to 40 times this."""
_MAX_WAIT = 900.0
"""Seconds. No retry of one request starts later than this."""
_REAL_KEY_LENGTH = 16  # a stand-in such as `test` is also a word, and must stay in the model's code
_WIRES: dict[str, Wire] = {"chat": chat, "messages": anthropic, "responses": responses}


class Client:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec, self._endpoint = spec, spec.endpoint
        self._wire = _WIRES[self._endpoint.wire]
        self._opening = True
        """No request has been answered yet, so the settings are unproven."""
        try:
            self._url = httpx.URL(self._endpoint.target)
        except httpx.InvalidURL:
            raise ProviderError(f"{spec.name}: the base URL's host is not valid.", fatal=True) from None

    def reply(self, messages: Sequence[Message], tools: Sequence[ToolSpec], clock: Clock) -> Reply:
        try:
            key = self._endpoint.key()
        except InputError as error:
            raise ProviderError(str(error), fatal=True) from None
        body = {"model": self._spec.name.partition("/")[2]}
        body |= self._wire.request(messages, tools, self._spec.params)
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(Failure),
            wait=_wait,
            stop=lambda state: _give_up(state, self._opening),
            sleep=clock.sleep,
            reraise=True,
        )
        started = time.monotonic()
        with clock.paused():
            try:
                reply, worked = retrying(self._ask, json.dumps(body).encode(), key, messages, clock)
            except Failure as failure:
                cause = redact(str(failure), self._endpoint.secrets(key))
                if failure.kind == "context":
                    raise ContextOverflow(cause) from None
                raise self._error(failure, cause, retrying.statistics["attempt_number"]) from None
        clock.charge(worked)
        self._opening = False
        return reply.model_copy(update={"waited": round(max(time.monotonic() - started - worked, 0), 2)})

    def _ask(self, body: bytes, key: str, history: Sequence[Message], clock: Clock) -> tuple[Reply, float]:
        """One request's reply, and the seconds that the model worked on it."""
        clock.sleep()
        headers = {"content-type": "application/json", "accept": "application/json", "user-agent": "fixseal"}
        headers |= self._wire.headers(key)
        if login := self._endpoint.login:
            headers["authorization"] = f"Basic {login}"
        answer = transport.post(self._url, headers, body, clock, self._endpoint.provider.pads)
        secrets = self._endpoint.secrets(key)
        try:
            return self._read(answer, secrets, history)
        except Failure as failure:
            cause = redact(str(failure), secrets)
            if failure.kind == "refusal":
                return self._reply(Turn(cause, [], end="refusal"), {}, history), answer.worked
            if failure.kind == "garbled":
                call = ToolCall(id="", name="", arguments=None, problem=f"the call was unreadable: {cause}")
                return self._reply(Turn("", [call]), {}, history), answer.worked
            raise

    def _read(
        self, answer: transport.Answer, secrets: list[str], history: Sequence[Message]
    ) -> tuple[Reply, float]:
        if answer.status != 200:
            raise classify(answer.status, answer.headers, answer.body)
        text = answer.body.decode("utf-8-sig", errors="replace")
        for secret in secrets:
            text = text.replace(secret, "***") if len(secret) >= _REAL_KEY_LENGTH else text
        try:
            # A float has no limit on its digits, and the model writes some of these numbers.
            body = json.loads(
                text, parse_int=lambda digits: int(digits) if len(digits) < 99 else float(digits)
            )
            if body.get("error"):
                raise classify(200, answer.headers, answer.body)
            return self._reply(self._wire.turn(body), body, history), _unqueued(body, answer)
        except RecursionError:
            raise Failure("garbled", "it is nested too deeply") from None
        except (LookupError, TypeError, ValueError, AttributeError):
            said = f"HTTP 200 with no reply in it: {text.strip() or 'a blank body'}"
            raise Failure("transient", said) from None

    def _reply(self, turn: Turn, body: Body, history: Sequence[Message]) -> Reply:
        calls = tuple(_with_unique_ids(turn.calls, history))
        price, model = self._spec.price, body.get("model")
        return Reply(
            message=Message(role="assistant", text=turn.text, calls=calls, native=turn.native),
            end=turn.end,
            usage=turn.usage,
            cost=price.of(turn.usage) if price and turn.usage else _reported_cost(body),
            model=model if isinstance(model, str) else None,
        )

    def _error(self, failure: Failure, cause: str, tries: int) -> ProviderError:
        unwell = f"Gave up after {tries} {'try' if tries == 1 else 'tries'}"
        meaning = {
            "billing": "The account is out of credit or at its spend limit. Add credit or raise the limit.",
            "key": f"The key was refused. Check {self._endpoint.key_env}, or the base URL's credentials.",
            "setup": "Check the model's name, the base URL and the server's settings.",
            "rejected": f"Check the model's name, `params`, `wire` and {self._endpoint.key_env}.",
            "down": f"{unwell}. Check that the server is running at that address.",
        }.get(failure.kind, f"{unwell}. Try again when the server has recovered.")
        # Once the server has accepted these settings, a rejection says nothing about other attempts.
        fatal = failure.kind in ("billing", "key", "setup") or (failure.kind == "rejected" and self._opening)
        where = without_credentials(self._endpoint.target)
        return ProviderError(f"{self._spec.name} at {where}: {cause.rstrip('.')}. {meaning}", fatal)


def _failure(state: tenacity.RetryCallState) -> Failure:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, Failure)
    return failure


def _wait(state: tenacity.RetryCallState) -> float:
    asked = _failure(state).wait
    backoff: float = FIRST_BACKOFF * min(2 ** (state.attempt_number - 1), 40) * random.uniform(0.75, 1)
    return backoff / 16 if asked == 0 else max(backoff, asked or 0)


def _give_up(state: tenacity.RetryCallState, opening: bool) -> bool:
    """A void loses nothing before the first reply, and paid work after it, so patience differs."""
    failure = _failure(state)
    if failure.kind not in ("transient", "down"):
        return True
    if (state.seconds_since_start or 0) + state.upcoming_sleep > _MAX_WAIT:
        return True
    tries = 8 if failure.wait == 0 else 16 if not opening else 4 if failure.kind == "down" else 7
    return state.attempt_number >= tries


def _with_unique_ids(calls: Sequence[ToolCall], history: Sequence[Message]) -> Iterator[ToolCall]:
    """Some servers leave ids out or repeat them, and then refuse a history that does the same."""
    taken = {"", *(call.id for message in history for call in message.calls)}
    spare = (id for n in count() if (id := f"call{n:05}") not in taken)
    for call in calls:
        unique = call.model_copy(update={"id": next(spare)}) if call.id in taken else call
        taken.add(unique.id)
        yield unique


def _reported_cost(body: Body) -> float | None:
    """With the user's own upstream key, OpenRouter's `cost` is only its fee."""
    try:
        usage = body["usage"]
        upstream = usage["cost_details"]["upstream_inference_cost"] if usage.get("is_byok") else 0
        cost = float(usage["cost"] + upstream)
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
    return cost if 0 <= cost < math.inf else None


def _unqueued(body: Body, answer: transport.Answer) -> float:
    """llama.cpp is silent while a request waits for a slot. Only its chat completions give `timings`."""
    try:
        worked = float(body["timings"]["prompt_ms"] + body["timings"]["predicted_ms"]) / 1000
    except (LookupError, TypeError, ValueError):
        worked = answer.since_last if answer.headers.get("server") == "llama.cpp" else answer.worked
    return worked if 0 <= worked < answer.worked else answer.worked
