"""Episodes in each format, and odd ones."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from tests.episodes.record import PLANS, SAMPLES, episode
from workbench.logs.data import Given, read_recorded
from workbench.logs.episodes.transcript import Transcript
from workbench.modes.features import behaviours

CHATS = [episode(request) for request in PLANS]


def steps(path, **reading):
    return [case.episode.steps for case, _ in read_recorded(path, Given(**reading)).rows]


def as_blocks(message):
    if message["role"] == "tool":
        text = [{"type": "text", "text": message["content"]}]
        return {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": text}],
        }
    used = [
        {
            "type": "tool_use",
            "id": c["id"],
            "name": c["function"]["name"],
            "input": json.loads(c["function"]["arguments"]),
        }
        for c in message.get("tool_calls", ())
    ]
    return {"role": message["role"], "content": used or message["content"]}


@pytest.fixture
def chats(write):
    return write("chats.jsonl", [{"messages": each, "score": 1 - at} for at, each in enumerate(CHATS)])


def test_every_format_gives_the_same_steps_and_features(write, chats):
    tau = [{"task_id": at, "trial": 0, "reward": 1.0, "info": {}, "traj": each} for at, each in enumerate(CHATS)]
    others = [
        write("blocks.jsonl", [{"system": c[0]["content"], "messages": list(map(as_blocks, c[1:]))} for c in CHATS]),
        write("tau.json", json.dumps(tau)),
        *(SAMPLES / name for name in ("inspect.json", "openinference.json", "genai.json")),
    ]
    wanted = steps(chats)
    assert [(s.kind, s.tool, s.outcome) for s in wanted[1][1:4]] == [
        ("user", "", ""),
        *[("call", "cancel_booking", "error")] * 2,
    ]
    for path in others:
        assert steps(path)[:2] == wanted, path.name
    done = behaviours.of(read_recorded(others[-1]).rows[1][0].episode)
    assert done.retried == done.repeats == done.invented == {"cancel_booking": [2, 3]}


@pytest.mark.parametrize("name", ["openinference.json", "genai.json"])
@pytest.mark.parametrize("parents", ["missing", "none"])
def test_spans_load_out_of_order_and_without_parents(write, chats, name, parents):
    spans = json.loads((SAMPLES / name).read_text())["resourceSpans"][0]["scopeSpans"][0]["spans"]
    if parents == "none":
        spans = [span | {"traceId": f"{at:032x}", "parentSpanId": ""} for at, span in enumerate(spans)]
    Random(0).shuffle(spans)
    path = write("spans.jsonl", [{"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]} for span in spans])
    assert steps(path) == steps(chats)
    assert ("parent is missing: 6" in read_recorded(path).summary) == (parents == "missing")


def test_a_tools_own_span_gives_its_call_and_its_error(write):
    def span(at, status, **named):
        attributes = [{"key": k.replace("_", "."), "value": {"stringValue": v}} for k, v in named.items()]
        ids = {"traceId": "ab", "spanId": f"0{at}", "parentSpanId": "00" if at else ""}
        return ids | {"startTimeUnixNano": at, "attributes": attributes, "status": status}

    run = span(0, {}, input_value="Pay.", output_value="Paid.")
    tool = span(
        1, {"code": 2, "message": "no"}, openinference_span_kind="TOOL", tool_name="pay", input_value='{"n": 1}'
    )
    (found,) = steps(write("t.json", [{"resourceSpans": [{"scopeSpans": [{"spans": [tool, run]}]}]}]))
    assert [(step.action, step.outcome) for step in found] == [("Pay.", ""), ("pay(n=1)", "error"), ("Paid.", "")]


def test_an_episode_keeps_the_id_that_it_had_as_a_chat_unless_it_shares_it(write):
    path = write("log.jsonl", [{"messages": each, "score": 1} for each in (*CHATS, CHATS[0])])
    before, now = ([case.id for case, _ in read_recorded(path, Given(episodes=on)).rows] for on in (False, None))
    assert now[:2] == before[:2] and before[2] == before[0] != now[2]


def test_a_chat_with_no_tools_is_an_episode_only_on_request(write):
    path = write("log.jsonl", [{"messages": [*CHATS[0][:2], CHATS[0][-1]], "score": 1}])
    assert read_recorded(path).rows[0][0].episode is None
    assert [step.kind for step in steps(path, episodes=True)[0]] == ["system", "user", "agent"]


def test_what_is_odd_loads_and_is_counted(cli, write):
    def call(name, arguments):
        return {"role": "assistant", "tool_calls": [{"id": name, "function": {"name": name, "arguments": arguments}}]}

    messages = [
        {
            "role": "user",
            "content": [{"type": "text", "text": "See"}, {"type": "image_url", "image_url": {"url": "x"}}],
        },
        call("a", "{not json"),
        {"role": "tool", "tool_call_id": "z", "content": "[bold]\x1b[2J"},
        call("b", "{}"),
        {"role": "tool", "tool_call_id": "b", "content": ""},
    ]
    said = cli("import", "s.db", write("log.jsonl", [{"messages": messages}])).stderr
    for odd in ("images or files", "not JSON (1)", "results with no call (1)", "empty results (1)", "no result (1)"):
        assert odd in said
    (case,) = cli.json("cases", "s.db")
    assert case["verdict"] == "unverified" and "\x1b" not in cli("episode", "s.db", case["id"]).stdout


def test_an_episode_past_the_limit_is_refused(cli, write):
    path = write("log.jsonl", [{"messages": CHATS[0][:2] + CHATS[0][2:4] * 20_001}])
    assert "row 1: it has over 20,000 steps" in cli("import", "s.db", path, status=2).stderr


def test_scores_come_from_a_second_file_even_after_the_import(cli, write):
    cli("import", "s.db", SAMPLES / "genai.json")
    ids = [case["values"]["trace_id"] for case in cli.json("cases", "s.db")]
    scores = write("scores.csv", f"Trace ID;Reward\n{ids[1]};0\n{ids[0].upper()};1\n")
    cli("import", "s.db", SAMPLES / "genai.json", "--scores", scores)
    assert [(case["verdict"], case["repeats"]) for case in cli.json("cases", "s.db")] == [("pass", []), ("fail", [])]
    wrong = write("other.csv", "id,score\nx,1\n")
    assert "is that of a row" in cli("import", "t.db", SAMPLES / "genai.json", "--scores", wrong, status=2).stderr


def test_a_judge_reads_the_whole_episode_as_data(cli, write, serve):
    judge = serve(lambda call: json.dumps({"verdict": "fail" if "not found" in call.prompt else "pass"}))
    cli("import", "s.db", SAMPLES / "genai.json", "--rubric", "It cancels.", judge.flags("j", "judge"))
    assert [case["verdict"] for case in cli.json("cases", "s.db")] == ["pass", "fail"]
    assert all("<episode-" in call.prompt for call in judge.calls)


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_exported_episodes_load_again_under_the_same_ids(cli, suffix):
    cli("import", "s.db", SAMPLES / "inspect.json")
    cli("export", "s.db", "-o", f"out{suffix}")
    cli("import", "t.db", Path(f"out{suffix}"))
    first, second = ([(c["id"], c["verdict"], c["steps"]) for c in cli.json("cases", s)] for s in ("s.db", "t.db"))
    assert first == second and len(first) == 4
    assert cli.json("status", "t.db")["episodes"]["pass_k"] == [0.5, 0.5]


@pytest.mark.parametrize(
    ("text", "is_error"),
    [
        *(
            (each, True)
            for each in ("Error: locked", "ValueError(1)", "FAILED - no", '{"error": "x"}', "404 Not Found")
        ),
        *((each, True) for each in ('{"id": 1, "status": "failed"}', "{'ok': False}", "<error>no</error>")),
        *((each, False) for each in ('{"error": null}', "No errors were found.", "450", '{"rows": [{"error": 1}]}')),
    ],
)
def test_a_result_says_whether_it_is_an_error(text, is_error):
    transcript = Transcript(Counter())
    transcript.result("", text)
    assert (transcript.finished()[0].outcome == "error") == is_error


def test_actions_in_plain_text_are_calls_and_the_graders_last_word_is_left_out(write):
    said = ["Who built it?", "Thought: Look.\nAction: search[the bridge]", "Observation: Roebling did."]
    said += ["Action: finish[Roebling]", "Observation: Episode finished, reward = 1"]
    turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(said)]
    [found] = steps(write("react.jsonl", [{"messages": turns, "reward": 1}]))
    assert [step.tool for step in found if step.kind == "call"] == ["search"] and "reward" not in str(found)


def test_an_atif_trajectory_is_an_episode(write):
    call = {"tool_call_id": "1", "function_name": "bash", "arguments": {"command": "ls"}}
    result = {"results": [{"source_call_id": "1", "content": "Error: no such folder"}]}
    run = [{"source": "user", "message": "List it."}, {"source": "agent", "tool_calls": [call], "observation": result}]
    [found] = steps(write("run.json", json.dumps({"schema_version": "ATIF-v1.2", "steps": run})))
    assert [(step.kind, step.tool, step.outcome) for step in found] == [("user", "", ""), ("call", "bash", "error")]
