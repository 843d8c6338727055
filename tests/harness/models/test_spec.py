"""Names, URLs and keys. No test here sends anything to a provider's address."""

import base64
import datetime
import pickle
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from harness.errors import InputError
from harness.models import ModelSpec, Price
from harness.models.providers import PROVIDERS
from harness.records import parse
from tests.support.model_server import ModelServer, Raw, Say, steps

KEY = "sk-live/0123456789abcdefXYZ"


@pytest.mark.parametrize(
    ("name", "base_url", "wire", "url"),
    [
        ("openai/m", None, None, "https://api.openai.com/v1/responses"),
        ("OpenAI/m", "https://API.openai.com/", None, "https://API.openai.com/v1/responses"),
        ("openai/m", None, "Chat", "https://api.openai.com/v1/chat/completions"),
        (" Anthropic/m", None, None, "https://api.anthropic.com/v1/messages"),
        ("DEEPSEEK/m", None, None, "https://api.deepseek.com/v1/chat/completions"),
        ("openrouter/a/b", None, None, "https://openrouter.ai/api/v1/chat/completions"),
        ("ollama/m:7b", None, None, "http://localhost:11434/v1/chat/completions"),
        *[
            (name, f"http://h:1{path}", None, f"http://h:1/v1/{end}")
            for name, end in [("openai/m", "chat/completions"), ("anthropic/m", "messages")]
            for path in ("", "/", "/v1", "/v1/ ", f"/v1/{end}", f"/v1/{end}/")
        ],
        ("openai/m", "http://h/v1", "responses", "http://h/v1/responses"),
        ("openai/m", "http://h/v1/responses", None, "http://h/v1/responses"),
        ("openai/m", "http://[::1]/chat/completions?a=1", None, "http://[::1]/chat/completions?a=1"),
        ("openai/m", "http://h/v1beta/openai/", None, "http://h/v1beta/openai/chat/completions"),
        ("anthropic/m", "http://h/v1/team/anthropic", None, "http://h/v1/team/anthropic/v1/messages"),
    ],
)
def test_a_name_and_a_base_url_give_the_endpoint(name, base_url, wire, url):
    assert ModelSpec(name=name, base_url=base_url, wire=wire).endpoint.target == url


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"name": "antropic/m"}, "Did you mean `anthropic`?"),
        ({"name": "gpt"}, "PROVIDER/NAME"),
        ({"name": "openai/"}, "PROVIDER/NAME"),
        *[
            ({"base_url": url}, "not a URL")
            for url in (
                "",
                "localhost:80",
                "ftp://h",
                "http://",
                "http://h:x",
                "http://h:99999",
                "http://a b",
            )
        ],
        *[
            ({"base_url": f"http://me:{digits}{c}SECRET@h"}, "not a URL")
            for c in "/?#"
            for digits in ("1", "a")
        ],
        ({"base_url": "http://api.openai.com"}, "https://"),
        ({"wire": "grpc"}, "'chat'"),
        ({"key_env": "sk-SECRET"}, "not the key"),
        ({"key_env": "gsk_SECRET0123456789abcdefgh"}, "not the key"),
        ({"key_env": "ANTHROPIC_API_KEY"}, "another provider's key"),
        ({"base_url": "https://api.deepseek.com", "key_env": "OPENAI_API_KEY"}, "another provider's key"),
        ({"params": {"stream": True}}, "`stream` is reserved"),
        ({"params": {"tools": []}}, "`tools` is reserved"),
        ({"params": {"API_KEY": "SECRET"}}, "key_env"),
        ({"params": {"day": datetime.date(2020, 1, 1)}}, "JSON"),
        ({"price": {"input": -1, "output": 1}}, "price.input"),
    ],
)
def test_a_bad_setting_is_named_and_never_echoes_a_secret(settings, said):
    settings = {"name": "openai/m"} | settings
    with pytest.raises(InputError) as read:
        parse(ModelSpec, settings, "runner.toml")
    with pytest.raises(InputError) as copied:
        ModelSpec(name="openai/m").model_copy(update=settings).check()
    with pytest.raises(ValidationError) as made:
        ModelSpec(**settings)
    for caught in (read, copied, made):
        assert said in str(caught.value)
        assert "SECRET" not in str(caught.value)


@pytest.mark.parametrize("provider", ["anthropic", "deepseek", "openai", "openrouter"])
def test_a_hosted_provider_needs_its_own_key(provider, monkeypatch):
    spec, variable = ModelSpec(name=f"{provider}/m"), f"{provider.upper()}_API_KEY"
    for other in PROVIDERS.values():
        monkeypatch.setenv(other.key_env, " " if other.key_env == variable else KEY)
    with pytest.raises(InputError, match=variable):
        spec.check()
    monkeypatch.setenv(variable, KEY)
    spec.check()


def test_a_key_is_optional_at_another_server_unless_its_variable_is_named(run):
    ModelSpec(name="ollama/m").check()
    assert not {"authorization", "x-api-key"} & set(run(steps(), name="anthropic/m")[1][0].headers)
    done, requests = run(steps(), key_env="MY_2ND_API_KEY")
    assert ("MY_2ND_API_KEY is not set" in done.void, done.fatal, requests) == (True, True, [])


@pytest.mark.parametrize("named", PROVIDERS)
@pytest.mark.parametrize("owner", PROVIDERS.values(), ids=PROVIDERS)
def test_a_providers_host_gets_only_that_providers_key(named, owner):
    assert ModelSpec(name=f"{named}/m", base_url=owner.url.upper()).endpoint.key_env == owner.key_env


@pytest.mark.parametrize("host", ["notopenai.com", "api.openai.com.example", "api.openai.com@example"])
def test_a_look_alike_host_does_not_attract_a_key(host):
    assert ModelSpec(name="ollama/m", base_url=f"https://{host}").endpoint.key_env == "OLLAMA_API_KEY"


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_preset_sends_its_own_key_and_no_other(run, monkeypatch, provider):
    for name, other in PROVIDERS.items():
        monkeypatch.setenv(other.key_env, f"key-of-{name}\r\n")
    _, [request] = run(steps(), name=f"{provider}/m")
    sent = {name: value for name, value in request.headers.items() if "key-of" in value}
    own = {"x-api-key": "key-of-anthropic"} if provider == "anthropic" else None
    assert sent == (own or {"authorization": f"Bearer key-of-{provider}"})


def test_the_key_is_read_for_each_request(run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "old")
    script = steps(Say(calls=[{"action": "list"}]))
    _, requests = run(lambda request: monkeypatch.setenv("OPENAI_API_KEY", "new") or script(request))
    assert [request.headers["authorization"] for request in requests] == ["Bearer old", "Bearer new"]


def test_a_key_that_cannot_be_a_header_is_refused_unseen(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "“SECRET”")
    with pytest.raises(InputError, match="OPENAI_API_KEY") as caught:
        ModelSpec(name="openai/m").check()
    assert "SECRET" not in str(caught.value)


@pytest.mark.parametrize("status", [301, 307])
def test_a_redirect_is_not_followed(run, status):
    with ModelServer(steps()) as elsewhere:
        done, _ = run(
            lambda _: Raw(status, "", {"location": f"{elsewhere.url}/messages"}), name="anthropic/m"
        )
    assert ("redirect" in done.void, done.fatal, elsewhere.requests) == (True, True, [])


@pytest.mark.parametrize(
    "echo",
    [
        lambda text: Raw(401, {"error": {"message": text}}),
        lambda text: Raw(401, "x" * 380 + text),
        lambda text: Raw(401, f"Incorrect key: {KEY[:12]}*********{KEY[-4:]}"),
        lambda text: Raw(400, {"error": {"message": text, "code": "context_length_exceeded"}}),
        lambda text: Raw(400, {"error": {"message": text, "code": "invalid_prompt"}}),
        lambda text: Raw(200, text.replace("/", r"\/")),
        lambda text: Say(text, reasoning=text),
    ],
)
def test_a_key_that_the_server_echoes_is_not_recorded(run, wire, brisk, monkeypatch, echo):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    done, _ = run(lambda r: echo(r.headers.get("x-api-key") or r.headers["authorization"]), wire=wire)
    assert "***" in done.model_dump_json()
    assert "sk-live" not in done.model_dump_json()


def test_a_stand_in_key_does_not_alter_what_the_model_says(run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test")
    assert run(steps(Say("The test passes.")))[0].answer == "The test passes."


def test_url_credentials_are_used_but_not_recorded(run_at):
    with ModelServer(lambda r: Raw(401, f"{r.path} {r.headers['authorization']} p@ssword")) as server:
        url = f"http://alice:p%40ssword@127.0.0.1:{server.port}/v1?token=t0ken&api-version=7"
        done = run_at(pickle.loads(pickle.dumps(ModelSpec(name="openai/m", base_url=url))).base_url)
    login = base64.b64encode(b"alice:p@ssword").decode()
    [request] = server.requests
    assert request.headers["authorization"] == f"Basic {login}"
    assert request.path == "/v1/chat/completions?token=t0ken&api-version=7"
    assert not [secret for secret in ("alice", "ssword", "t0ken", login) if secret in done.void]


@given(st.text(max_size=5).map(lambda text: quote(f"SECRET{text}", safe="")))
def test_a_dump_holds_no_url_credentials_and_dumps_the_same_again(secret):
    url = f"https://{secret}:{secret}@h/v1?api-version=7&sig={secret}&{secret}#{secret}"
    spec = ModelSpec(name="openai/m", base_url=url)
    assert spec.model_dump()["base_url"] == "https://h/v1?api-version=7&sig=&"
    assert "SECRET" not in f"{spec!r} {spec} {spec.endpoint} {spec.model_dump_json()}"
    assert ModelSpec(**spec.model_dump()).model_dump() == spec.model_dump()


def test_a_model_is_priced_by_its_user_or_by_a_provider_that_reports_cost():
    assert not ModelSpec(name="deepseek/m").priced
    assert ModelSpec(name="deepseek/m", price=Price(input=0, output=0)).priced
    assert ModelSpec(name="openrouter/m").priced
