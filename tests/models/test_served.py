import json
from math import log

import pytest

from tests.server import Raw, Said, in_turn
from workbench.core.errors import Paused
from workbench.core.settings import ModelSettings
from workbench.models import prices

USER = {"role": "user", "content": "What is 29 - 0?"}
EVERY_SETTING = [
    *("--system", "Be brief.", "--max-tokens", 48, "--temperature", 0, "--reasoning-effort", "low"),
    *("--extra-body", '{"top_p": 0.5}', "--header", "X-Team: $TEAM", "--api-key-env", "MY_KEY"),
]
ON_THE_WIRE = {
    "openai": {"messages": [{"role": "system", "content": "Be brief."}, USER], "reasoning_effort": "low"},
    "anthropic": {"messages": [USER], "system": "Be brief.", "output_config": {"effort": "low"}},
}


def test_every_setting_reaches_the_wire(cli, server, data, protocol, monkeypatch):
    monkeypatch.setenv("TEAM", "evals")
    monkeypatch.setenv("MY_KEY", "open-sesame\n")
    cli("baseline", "s.db", server.flags(protocol=protocol), "--data", data, "--limit", 1, EVERY_SETTING)
    (call,) = server.calls
    assert call.body == {"model": "m", "max_tokens": 48, "temperature": 0, "top_p": 0.5, **ON_THE_WIRE[protocol]}
    assert call.headers["x-team"] == "evals"
    assert call.path == {"openai": "/v1/chat/completions", "anthropic": "/v1/messages"}[protocol]
    assert {"open-sesame", "Bearer open-sesame"} & {call.headers.get("x-api-key"), call.headers.get("authorization")}


async def test_only_what_was_set_is_sent(asker, server, protocol):
    await asker(server, protocol=protocol)(USER["content"])
    required = {"max_tokens": 32_000, "stream": True} if protocol == "anthropic" else {}
    assert server.calls[0].body == {"model": "m", "messages": [USER], **required}


async def test_openais_own_endpoint_gets_the_new_name_of_the_limit(asker, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "open-sesame")
    await asker(max_tokens=9, price=(1, 1), follows_environment=True)(USER["content"])
    assert server.calls[0].body == {"model": "m", "messages": [USER], "max_completion_tokens": 9}


def test_tokens_and_cost_are_recorded(cli, server, data, protocol):
    cli("baseline", "s.db", server.flags(protocol=protocol), "--data", data, "--limit", 10, "--price", "1000,2000")
    usage = cli.json("status", "s.db")["usage"]["target"]
    assert [usage[name] for name in ("calls", "input_tokens", "output_tokens")] == [10, 130, 50]
    assert usage["cost"] == pytest.approx(0.23)


@pytest.mark.parametrize(
    ("settings", "dollars"),
    [
        (ModelSettings("openai/gpt-4o"), pytest.approx(0.0125)),
        (ModelSettings("openai/gpt-4o", ("http://127.0.0.1:8000/v1",)), None),
        (ModelSettings("openai/gpt-4o", ("https://models.invalid/v1",)), None),
        (ModelSettings("anthropic/unheard-of"), None),
        (ModelSettings("python/app:answer"), None),
        (ModelSettings("local/gpt2"), 0),
    ],
)
def test_an_unknown_price_is_never_zero(settings, dollars):
    assert prices.cost(settings, 1000, 1000) == dollars


async def test_a_cut_reply_is_marked_even_when_the_server_says_stop(asker, serve, protocol):
    server = serve(in_turn(Said("The answer", cut=True)))
    assert (await asker(server, protocol=protocol)()).finish_reason == "length"
    assert (await asker(server, protocol=protocol, max_tokens=5)()).finish_reason == "length"
    assert (await asker(server, protocol=protocol, max_tokens=6)()).finish_reason == "stop"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ({"content": None, "reasoning_content": "hm"}, ("", "stop", "hm")),
        ({"content": None, "refusal": "No."}, ("No.", "refusal", "")),
        ({"content": [{"type": "text", "text": "3"}], "reasoning": "hm"}, ("3", "stop", "hm")),
        ({"content": "3\ud83d"}, ("3\ufffd", "stop", "")),
    ],
)
async def test_the_shapes_of_an_openai_reply(asker, serve, message, expected):
    reply = await asker(serve(in_turn(Raw(200, {"choices": [{"message": message}]}))))()
    assert (reply.text, reply.finish_reason, reply.reasoning) == expected


async def test_anthropics_blocks_are_joined(asker, serve):
    blocks = [{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "No"}, {"type": "text", "text": "."}]
    reply = await asker(serve(in_turn(Raw(200, {"content": blocks, "stop_reason": "refusal"}))), protocol="anthropic")()
    assert (reply.text, reply.finish_reason, reply.reasoning) == ("No.", "refusal", "hm")


async def test_tools_go_out_and_their_calls_come_back_as_text(asker, serve):
    server = serve(in_turn(Raw(200, {"content": [{"type": "tool_use", "name": "add", "input": {"a": 1}}]})))
    reply = await asker(server, protocol="anthropic")(tools=({"name": "add"},))
    assert server.calls[0].body["tools"] == [{"name": "add", "description": "", "input_schema": {"type": "object"}}]
    assert json.loads(reply.text) == [{"name": "add", "arguments": {"a": 1}}]


async def test_logprobs(asker, serve):
    (token,) = (await asker(serve(in_turn(Said("3", confidence=0.75))))(logprobs=True)).tokens
    assert (token.text, token.logprob, token.top) == ("3", log(0.75), (log(0.75), log(0.25)))


async def test_a_shortened_prompt_is_no_failure_and_an_ignored_limit_is_reported(asker, serve):
    answer = {"choices": [{"message": {"content": "3"}}], "usage": {"prompt_tokens": 50, "completion_tokens": 90}}
    ask = asker(serve(in_turn(Raw(200, answer))), max_tokens=9)
    assert (await ask("word " * 1000)).finish_reason == "rejected"
    assert "shorten long prompts" in ask.warnings[0]
    assert "ignore the limit of 9 tokens" in ask.warnings[1]


@pytest.mark.parametrize("key", ["open\nsesame", "“open-sesame”"])
async def test_a_key_that_cannot_be_sent_is_named_but_not_shown(asker, server, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(Paused, match="OPENAI_API_KEY holds") as raised:
        asker(server, api_key_env="OPENAI_API_KEY")
    assert "sesame" not in str(raised.value)
