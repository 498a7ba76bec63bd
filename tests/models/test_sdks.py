"""What the official SDKs bring: headers, proxies, redirects, streams and the clouds. Every credential is made up."""

import base64
import json
import struct
import subprocess
import sys
import time
import zlib
from email.utils import formatdate

import pytest

from tests.server import Raw, flawless, in_turn, refusal, streamed
from workbench.core.errors import Paused

START = {"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 9, "output_tokens": 1}}}
STREAMS = {
    "chat": [
        {"choices": [{"index": 0, "delta": {"role": "assistant", "reasoning_content": "Hm."}}]},
        *({"choices": [{"index": 0, "delta": {"content": text}}]} for text in ("It is ", "3.")),
        {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]},
        {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 4}},
    ],
    "messages": [
        START,
        {"type": "content_block_start", "index": 0, "content_block": {"type": "thinking", "thinking": "Hm."}},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": "It is "}},
        {"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": "3."}},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 4}},
    ],
    "responses": [
        *[{"type": "response.created", "response": {"status": "in_progress", "output": []}}] * 3,
        {
            "type": "response.completed",
            "response": {
                "status": "completed",
                "output": [
                    {"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": "Hm."}]},
                    {"type": "message", "content": [{"type": "output_text", "text": "It is 3."}]},
                ],
                "usage": {"input_tokens": 9, "output_tokens": 4},
            },
        },
    ],
}


def of_api(api):
    return {"protocol": "anthropic"} if api == "messages" else {"api": api}


def test_a_call_goes_through_the_sdk_with_its_headers_from_the_environment(cli, server, data, protocol, monkeypatch):
    monkeypatch.setenv(f"{protocol.upper()}_CUSTOM_HEADERS", "X-Team: evals\nX-Cost-Centre: 7")
    cli("baseline", "s.db", server.flags(protocol=protocol), "--data", data, "--limit", 1)
    headers = server.calls[0].headers
    assert headers["user-agent"].lower().startswith(f"async{protocol}/python") and headers["x-team"] == "evals"


async def test_a_proxy_is_used_unless_the_server_is_excepted_or_on_this_machine(asker, serve, protocol, monkeypatch):
    proxy, near = serve(), serve()
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    await asker(protocol=protocol, base_urls=("http://models.invalid/v1",))()
    await asker(near, protocol=protocol)()
    assert [call.headers["host"] for call in proxy.calls] == ["models.invalid"] and len(near.calls) == 1
    monkeypatch.setattr("workbench.core.addresses.is_loopback", lambda url: False)
    for excepted, count in (("", 2), ("127.0.0.1", 2)):
        monkeypatch.setenv("no_proxy", excepted)
        await asker(near, protocol=protocol)()
        assert len(proxy.calls) == count


@pytest.mark.parametrize("leaves", [False, True])
async def test_a_redirect_is_followed_and_takes_no_secret_to_another_server(
    asker, serve, protocol, monkeypatch, leaves
):
    monkeypatch.setenv("MY_KEY", "open-sesame")
    monkeypatch.setenv(f"{protocol.upper()}_CUSTOM_HEADERS", "X-Gateway: open-sesame")
    other, first = serve(), serve()
    moved = (other if leaves else first).url
    first.script = lambda call: "3" if "/new/" in call.path else Raw(307, "", {"location": f"{moved}/new{call.path}"})
    assert (await asker(first, protocol=protocol, api_key_env="MY_KEY", headers={"X-Own": "$MY_KEY"})()).text
    assert ("sesame" in str((other if leaves else first).calls[-1].headers)) != leaves


async def test_retry_after_may_be_a_date(asker, serve, protocol, waits):
    server = serve(in_turn(refusal(429, "Slow down.", {"retry-after": formatdate(time.time() + 90, usegmt=True)})))
    await asker(server, protocol=protocol)()
    assert 80 < waits[0][0] <= 90


@pytest.mark.parametrize("api", STREAMS)
async def test_a_long_reply_is_streamed_and_a_broken_stream_is_no_reply(asker, serve, waits, api):
    events, overloaded = STREAMS[api], {"type": "error", "error": {"type": "overloaded_error", "message": "Later."}}
    server = serve(in_turn(streamed(*events[:3]), streamed(events[0], overloaded), streamed(*events)))
    reply = await asker(server, max_tokens=30_000, **of_api(api))()
    assert (reply.text, reply.reasoning, reply.input_tokens, reply.output_tokens) == ("It is 3.", "Hm.", 9, 4)
    assert [call.body["stream"] for call in server.calls] == [True] * 3


@pytest.mark.parametrize("api", ["chat", "messages"])
async def test_a_streamed_call_is_put_together(asker, serve, api):
    pieces, use = ('{"x"', ": 1}"), {"type": "tool_use", "id": "c", "name": "f", "input": {}}
    functions = [{"name": "f"}, *({"arguments": each} for each in pieces)]
    events = {
        "chat": [{"choices": [{"delta": {"tool_calls": [{"index": 0, "function": e}]}}]} for e in functions],
        "messages": [START, {"type": "content_block_start", "index": 0, "content_block": use}]
        + [{"type": "content_block_delta", "index": 0, "delta": {"partial_json": each}} for each in pieces],
    }
    server = serve(lambda call: streamed(*events[api], *STREAMS[api][-2 if api == "chat" else -1 :]))
    [call] = (await asker(server, max_tokens=30_000, **of_api(api))()).tool_calls
    assert (call.name, call.named) == ("f", {"x": 1})


@pytest.mark.parametrize(
    ("protocol", "answer", "is_streamed"),
    [
        ("openai", refusal(400, "This model only supports stream mode."), True),
        ("openai", Raw(524, "A timeout occurred"), True),
        ("anthropic", refusal(400, "Streaming is not supported."), False),
    ],
)
async def test_the_server_has_the_last_word_on_streaming(asker, serve, waits, protocol, answer, is_streamed):
    server = serve(lambda call: flawless(call) if bool(call.body.get("stream")) == is_streamed else answer)
    assert (await asker(server, protocol=protocol)()).text == "The answer is 3."


@pytest.mark.parametrize(
    ("variable", "header", "sent"),
    [("AZURE_OPENAI_API_KEY", "api-key", "made-up"), ("AZURE_OPENAI_AD_TOKEN", "authorization", "Bearer made-up")],
)
def test_azure(cli, server, data, monkeypatch, variable, header, sent):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    monkeypatch.setenv(variable, "made-up")
    cli("baseline", "s.db", "--model", "azure/prod", "--data", data, "--limit", 1)
    assert server.calls[0].path == "/openai/deployments/prod/chat/completions?api-version=2024-10-21"
    assert server.calls[0].headers[header] == sent and cli.json("status", "s.db")["passed"] == 1


def as_aws_event(event):
    """One frame of AWS's event stream."""
    named = {":message-type": "event", ":event-type": "chunk", ":content-type": "application/json"}
    headers = b"".join(
        bytes([len(k)]) + k.encode() + struct.pack(">BH", 7, len(v)) + v.encode() for k, v in named.items()
    )
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    prelude = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))


@pytest.mark.parametrize("is_its_own", [True, False])
def test_bedrock_signs_only_for_its_own_address(cli, serve, write, monkeypatch, is_its_own):
    frames = b"".join(map(as_aws_event, STREAMS["messages"]))
    server = serve(lambda call: Raw(200, frames, {"content-type": "application/vnd.amazon.eventstream"}))
    for name, value in {"ACCESS_KEY_ID": "MADEUP", "SECRET_ACCESS_KEY": "made-up", "REGION": "eu-west-1"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    if is_its_own:
        monkeypatch.setenv("ANTHROPIC_BEDROCK_BASE_URL", server.url)
    data = write("d.jsonl", [{"prompt": "What is 5 - 2?", "reference": 3}])
    cli("baseline", "s.db", "--model", "bedrock/claude", "--base-url", server.url, "--data", data)
    assert server.calls[0].path == "/model/claude/invoke-with-response-stream"
    assert ("Credential=MADEUP/" in server.calls[0].headers["authorization"]) == is_its_own
    assert cli.json("status", "s.db")["passed"] == 1


def test_vertex(cli, server, data, monkeypatch):
    options = "--model", "vertex/claude", "--base-url", f"{server.url}/v1", "--api-key-env", "TOKEN", "--max-tokens", 9
    monkeypatch.setenv("TOKEN", "made-up")
    assert "CLOUD_ML_REGION" in cli("baseline", "s.db", *options, "--data", data, status=2).stderr
    monkeypatch.setenv("CLOUD_ML_REGION", "global")
    monkeypatch.setenv("ANTHROPIC_VERTEX_PROJECT_ID", "p")
    cli("baseline", "s.db", *options, "--data", data, "--limit", 1)
    assert server.calls[0].path == "/v1/projects/p/locations/global/publishers/anthropic/models/claude:rawPredict"
    assert server.calls[0].headers["authorization"] == "Bearer made-up" and cli.json("status", "s.db")["passed"] == 1


async def test_a_redirect_without_end_is_no_answer(asker, serve, protocol, waits):
    server = serve(lambda call: Raw(307, "", {"location": call.path}))
    with pytest.raises(Paused):
        await asker(server, protocol=protocol, run={"patience": 1e-9})()


@pytest.mark.slow
def test_a_command_that_calls_no_model_imports_neither_sdk(cli, server, data, write):
    cli("baseline", "s.db", server.flags(), "--data", data)
    log = write("log.jsonl", [{"prompt": "What is 5 - 2?", "reference": 3, "response": "3"}])
    commands = ["--help", "status s.db", "cases s.db", "recheck s.db", "export s.db -o o.csv", f"import i.db {log}"]
    code = f"""
import sys
from workbench.cli.main import workbench
for command in {commands}:
    workbench(command.split(), standalone_mode=False)
assert not {{"openai", "anthropic"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
