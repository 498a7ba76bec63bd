"""What servers really do, at the HTTP level."""

import asyncio
import json

import pytest

from tests.server import Raw, Said, flawless, in_turn, refusal
from workbench.core.errors import SettingRefused
from workbench.core.settings import ModelSettings
from workbench.models import prices
from workbench.models.local.loading import split_reasoning


def refusing(*names, status=400, words="Unsupported parameter: '{}'."):
    def script(call):
        name = next((name for name in names if name in call.body), None)
        return refusal(status, words.format(name)) if name else flawless(call)

    return script


def counts(cli):
    return [cli.json("status", "s.db")[name] for name in ("passed", "failed", "unverified")]


@pytest.mark.parametrize("status", [400, 403])
async def test_the_limit_is_renamed_and_logprobs_are_left_out_with_one_warning_each(asker, serve, status):
    ask = asker(server := serve(refusing("max_tokens", "logprobs", status=status)), max_tokens=9)
    replies = await asyncio.gather(*(ask(logprobs=True) for _ in range(8)))
    assert {reply.text for reply in replies} == {"The answer is 3."} and len(ask.warnings) == 2
    assert set(server.calls[-1].body) == {"model", "messages", "max_completion_tokens"}
    assert replies[0].sent == {"api": "chat", "model": "m", "max_completion_tokens": 9}


@pytest.mark.parametrize("words", ["`{}` is deprecated.", "{}: Input should be at most 1", "Invalid request."])
async def test_a_refused_setting_is_never_dropped(asker, serve, protocol, words):
    with pytest.raises(SettingRefused, match="refuses the request's temperature"):
        await asker(serve(refusing("temperature", words=words)), protocol=protocol, temperature=2)()


def test_a_refused_setting_can_be_unset_and_refutes_no_hypothesis(cli, serve, data):
    flags = serve(refusing("temperature")).flags()
    assert "--unset temperature" in cli("baseline", "s.db", flags, "--data", data, "--temperature", 0, status=2).stderr
    cli("baseline", "s.db", "--data", data, "--unset", "temperature")
    cli("hypothesis", "s.db", "Cooler helps", "--with-temperature", 0.2, status=2)
    assert counts(cli) == [40, 0, 0] and cli.json("notebook", "s.db")[0]["outcome"] == "open"


def test_signs_sample_a_model_that_takes_no_temperature(cli, serve, data):
    def script(call):
        return refusing("temperature")(call) if "temperature" in call.body else flawless(call).replace("-", "")

    cli("baseline", "s.db", serve(script).flags(), "--data", data)
    assert "consistency" in {sign["name"] for sign in cli.json("signs", "s.db", "--budget", 400) if sign["auroc"]}


@pytest.mark.parametrize(
    ("status", "words"),
    [(400, "Too long for the context."), (403, "Flagged."), (422, "Code 1301."), (400, "Bad credit card text.")],
)
def test_one_prompts_refusal_is_its_own_even_when_it_comes_first(cli, serve, data, protocol, status, words):
    server = serve(lambda call: refusal(status, words) if call.prompt.endswith((" 0?", " 1?")) else flawless(call))
    cli("baseline", "s.db", server.flags(protocol=protocol), "--data", data, "--limit", 5, "--concurrency", 1)
    assert counts(cli) == [3, 0, 2]


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (refusal(403, "Your input was flagged."), "refuses every prompt"),
        (refusal(400, "Konto gesperrt."), "refuses every prompt"),
        (refusal(400, "You have reached your usage limits."), "quota"),
        (refusal(429, "Limit on tokens per day (TPD). Please try again in 1h2m3s."), "resets in about 1:02:03"),
        (refusal(429, "Slow down.", {"retry-after": "86400"}), "resets in about 1 day"),
        (Raw(200, {"error": {"code": 402, "message": "No money."}}), "quota"),
    ],
)
def test_what_holds_for_every_prompt_pauses_and_loses_nothing(cli, serve, data, answer, said):
    server = serve(lambda call: flawless(call) if len(server.calls) < 5 else answer)
    assert said in cli("baseline", "s.db", server.flags(), "--data", data, "--concurrency", 1, status=3).stderr
    server.script = flawless
    cli("resume", "s.db")
    assert counts(cli) == [40, 0, 0]


async def test_a_minutes_quota_waits(asker, serve):
    busy = refusal(429, "You exceeded your current quota. Check billing. RequestsPerMinute. Please retry in 20ms.")
    assert (await asker(serve(in_turn(busy)))()).text == "The answer is 3."


@pytest.mark.parametrize(
    ("written", "ours"), [("abort", "unfinished"), ("eos", "stop"), (None, "stop"), ("content_filter: X", "refusal")]
)
async def test_an_unknown_finish_reason_is_no_complete_reply(asker, serve, written, ours):
    answer = Raw(200, {"choices": [{"message": {"content": "3"}, "finish_reason": written}]})
    assert (await asker(serve(in_turn(answer)))()).finish_reason == ours


def test_the_responses_api_is_found_out_and_remembered(cli, serve, data):
    def script(call):
        return flawless(call) if call.path.endswith("/responses") else refusal(404, "Use v1/responses.")

    server = serve(script)
    cli(
        "baseline",
        "s.db",
        server.flags(),
        "--data",
        data,
        "--limit",
        1,
        "--reasoning-effort",
        "low",
        "--max-tokens",
        99,
    )
    cli("baseline", "s.db", "--data", data, "--limit", 2)
    assert [call.path[4:] for call in server.calls] == ["chat/completions", "responses", "responses"]
    sent = cli.json("cases", "s.db")[0]["sent"]
    assert (sent["api"], sent["reasoning"], sent["max_output_tokens"]) == ("responses", {"effort": "low"}, 99)


def test_a_base_urls_query_string_is_kept(cli, server, data):
    cli("baseline", "s.db", "--model", "openai/m", "--base-url", f"{server.url}/d/m?api-version=1", "--data", data)
    assert {call.path for call in server.calls} == {"/d/m/chat/completions?api-version=1"}


_HISTORIES = [
    [
        {"role": "assistant", "tool_calls": [{"id": "c7", "function": {"name": "note", "arguments": '{"n": 1}'}}]},
        {"role": "tool", "tool_call_id": "c7", "content": "What is 1 + 2?"},
    ],
    [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c7", "name": "note", "input": {"n": 1}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c7", "content": "What is 1 + 2?"}]},
    ],
]
_LAST_TURNS = {
    "chat": {"role": "tool", "content": "What is 1 + 2?", "tool_call_id": "c7"},
    "responses": {"type": "function_call_output", "call_id": "c7", "output": "What is 1 + 2?"},
    "messages": {
        "role": "user",
        "content": [{"type": "tool_result", "tool_use_id": "c7", "content": "What is 1 + 2?"}],
    },
}


@pytest.mark.parametrize("history", _HISTORIES)
@pytest.mark.parametrize("api", _LAST_TURNS)
def test_tools_and_their_history_take_each_protocols_shape(cli, serve, write, history, api):
    tools = [{"name": "note", "input_schema": {"type": "dict", "properties": {"n": {"type": "float"}}}}]
    data = write(
        "d.jsonl", [{"prompt": [{"role": "user", "content": "Read it."}, *history], "reference": 3, "tools": tools}]
    )
    server = serve(lambda call: "3")
    flags = server.flags(protocol="anthropic") if api == "messages" else [*server.flags(), "--api", api]
    cli("baseline", "s.db", flags, "--data", data)
    *_, called, answered = (body := server.calls[0].body).get("input") or body["messages"]
    assert answered == _LAST_TURNS[api] and '"c7"' in json.dumps(called)
    assert '{"type": "object", "properties": {"n": {"type": "number"}}}' in json.dumps(body["tools"])


async def test_anthropics_default_limit_falls_to_what_the_model_allows(asker, serve):
    def script(call):
        return refusal(400, "max_tokens: 32000 > 8192, the maximum") if call.body["max_tokens"] > 8192 else "3"

    assert (await asker(serve(script), protocol="anthropic")()).sent["max_tokens"] == 8192


def test_many_cut_off_replies_are_reported_early(cli, serve, data):
    said = cli("baseline", "s.db", serve(lambda call: Said("Well", cut=True)).flags(), "--data", data).stderr
    assert said.count("Many replies of openai/m are cut off") == 1 and "--max-tokens" in said


@pytest.mark.parametrize(("total", "billed"), [(110, 100), (180, 170)])
async def test_reasoning_tokens_are_counted_once(asker, serve, total, billed):
    usage = {"prompt_tokens": 10, "completion_tokens": 100, "total_tokens": total}
    usage |= {"completion_tokens_details": {"reasoning_tokens": 70}, "prompt_tokens_details": {"cached_tokens": 4}}
    reply = await asker(serve(in_turn(Raw(200, {"choices": [{"message": {"content": "3"}}], "usage": usage}))))()
    assert (reply.output_tokens, reply.cached) == (billed, (4, 0))


def test_cached_tokens_cost_less():
    model = ModelSettings("openai/gpt-4o")
    assert prices.cost(model, 1000, 0, (1000, 0)) == pytest.approx(prices.cost(model, 1000, 0) / 2)


@pytest.mark.parametrize(
    ("text", "prompt_end", "parts"),
    [
        ("<think>a</think> 3", "", ("a", "3")),
        ("a</think>3", "<think>\n", ("a", "3")),
        ("so far", "<think>\n", ("so far", "")),
        ("I think 3", "", ("", "I think 3")),
    ],
)
def test_a_local_models_reasoning_is_kept_apart(text, prompt_end, parts):
    assert split_reasoning(text, prompt_end) == parts


def test_doctor_says_what_an_endpoint_supports(cli, serve):
    found = cli.json("doctor", serve(refusing("reasoning_effort", "reasoning", "logprobs")).flags())
    works = {each["name"]: each["works"] for each in (*found["machine"], *found["model"])}
    assert works["sandbox"] and works["answers"] and works["temperature"]
    assert not (works["reasoning effort"] or works["logprobs"] or works["tools"] or works["price"])
