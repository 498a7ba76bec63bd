import asyncio
import json
from math import log

import pytest

from tests.server import Raw, Said, flawless, in_turn, refusal
from workbench.core.errors import Paused, WorkbenchError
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
    required = {"max_tokens": 4096} if protocol == "anthropic" else {}
    assert server.calls[0].body == {"model": "m", "messages": [USER], **required}


async def test_openais_own_endpoint_gets_the_new_name_of_the_limit(asker, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "open-sesame")
    await asker(max_tokens=9, price=(1, 1))(USER["content"])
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


def refusing(*names):
    def script(call):
        name = next((name for name in names if name in call.body), None)
        return refusal(400, f"Unsupported parameter: '{name}'.") if name else flawless(call)

    return script


async def test_refused_parameters_are_renamed_or_left_out_with_one_warning_each(asker, serve):
    server = serve(refusing("max_tokens", "temperature", "logprobs"))
    ask = asker(server, max_tokens=9, temperature=0)
    assert {reply.text for reply in await asyncio.gather(*(ask(logprobs=True) for _ in range(8)))} == {
        "The answer is 3."
    }
    assert set(server.calls[-1].body) == {"model", "messages", "max_completion_tokens"}
    assert [warning.split("refuses ")[1].split(":")[0] for warning in ask.warnings] == [
        "max_tokens, so it is sent as max_completion_tokens",
        "temperature, so it is left out",
        "logprobs, so it is left out",
    ]


def test_a_session_remembers_what_its_server_refuses(cli, serve, data):
    server = serve(refusing("temperature"))
    first = cli("baseline", "s.db", server.flags(), "--data", data, "--limit", 1, "--temperature", 0)
    assert "refuses temperature" in first.stderr
    cli("baseline", "s.db", "--data", data, "--limit", 2)
    assert ["temperature" in call.body for call in server.calls] == [True, False, False]


@pytest.mark.parametrize(
    "complaint",
    [
        "max_tokens is too large: 99999. This model supports at most 16384 completion tokens.",
        "max_tokens: 99999 > 64000, which is the maximum allowed number of output tokens",
        "temperature: Input should be less than or equal to 1",
        "This model has no chat template.",
    ],
)
async def test_a_bad_value_is_an_error_and_does_not_change_the_target(asker, serve, protocol, complaint):
    server = serve(lambda call: refusal(400, complaint))
    with pytest.raises(WorkbenchError, match=complaint):
        await asker(server, protocol=protocol, max_tokens=99999, temperature=2)()
    assert len(server.calls) == 1


async def test_a_server_that_refuses_both_names_of_the_limit_is_not_asked_for_ever(asker, serve):
    server = serve(refusing("max_tokens", "max_completion_tokens"))
    with pytest.raises(WorkbenchError, match="refuses the request"):
        await asyncio.wait_for(asker(server, max_tokens=9, extra_body={"max_completion_tokens": 9})(), 20)


def test_a_prompt_that_is_too_long_is_unverified_and_the_run_goes_on(cli, serve, data, protocol):
    server = serve(in_turn(refusal(400, "This model's maximum context length is 8 tokens.")))
    cli("baseline", "s.db", server.flags(protocol=protocol), "--data", data, "--limit", 3, "--concurrency", 1)
    assert [case["verdict"] for case in cli.json("cases", "s.db")] == ["unverified", "pass", "pass"]


async def test_warns_of_a_server_that_shortens_prompts_or_ignores_the_limit(asker, serve):
    answer = {"choices": [{"message": {"content": "3"}}], "usage": {"prompt_tokens": 50, "completion_tokens": 90}}
    ask = asker(serve(in_turn(Raw(200, answer))), max_tokens=9)
    await ask("word " * 1000)
    assert "shorten long prompts" in ask.warnings[0]
    assert "ignore the limit of 9 tokens" in ask.warnings[1]


@pytest.mark.parametrize("key", ["open\nsesame", "“open-sesame”"])
async def test_a_key_that_cannot_be_sent_is_named_but_not_shown(asker, server, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(Paused, match="OPENAI_API_KEY holds") as raised:
        asker(server)
    assert "sesame" not in str(raised.value)


def test_later_requests_carry_the_headers_of_the_sdks_own(cli, server, data, protocol):
    cli("baseline", "s.db", server.flags(protocol=protocol), "--data", data, "--limit", 12, "--concurrency", 1)

    first, *later = ((call.path, {**call.headers, "content-length": ""}) for call in server.calls)
    assert later == [first] * 11 and first[1]["user-agent"].startswith("Async")
