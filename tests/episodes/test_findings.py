"""From episodes to modes, evidence, cases and diffs."""

import json
from pathlib import Path

import pytest

from tests.episodes.logs import careless, wandering

pytestmark = pytest.mark.slow


def found(cli, session):
    return [mode for mode in cli.json("modes", session) if mode["status"] == "confirmed"]


def test_a_behaviour_is_named_with_its_steps_and_a_passing_trial(cli, imported):
    (mode,) = found(cli, session := imported("s", careless(0.2)))
    assert mode["side"] == "episode" and "cancel" in mode["title"] and "get_booking" in mode["title"]
    cases = {case["id"]: case for case in cli.json("cases", session)}
    failing, passing = (cases[each] for each in mode["pair"])
    assert failing["values"] == passing["values"] and (failing["verdict"], passing["verdict"]) == ("fail", "pass")
    assert mode["parting"] == [3, 3] and mode["steps"][failing["id"]] in ([3], [4])
    assert "does not prove" in cli("modes", session).stdout and "▶" in cli("episode", session, failing["id"][:8]).stdout
    cli("report", session, "-o", "r.md")
    assert "parts from it at step 3" in Path("r.md").read_text()


def test_what_only_comes_with_length_is_no_mode(cli, imported):
    assert found(cli, imported("s", wandering())) == []


def test_a_difference_from_the_expected_calls_describes_the_failure(cli, imported):
    rows = [row | {"expected_actions": ["cancel", *([] if row["score"] else ["refund"])]} for row in careless(0)]
    (mode,) = found(cli, imported("s", rows))
    assert mode["side"] == "reply" and "describes the failure" in mode["what"]


def test_filters_reach_every_step_and_tasks_are_sorted_by_how_they_pass(cli, imported):
    rows = list(careless(0.3, tasks=20))
    session, helped = imported("s", rows), sum("help" in json.dumps(row) for row in rows)
    for wanted in ("tool:help", '"done help"', "'help' in tool_counts"):
        assert len(cli.json("cases", session, "--filter", wanted)) == helped
    tasks = cli.json("status", session)["episodes"]
    assert tasks["pass_k"][3] == len(tasks["always"]) / 20
    assert len(cli.json("cases", session, "--filter", "is:sometimes")) == 4 * len(tasks["sometimes"])


def test_two_logs_are_compared_by_task_and_by_mode(cli, imported):
    old, new = imported("a", careless(0.4)), imported("b", careless(0, seed=1))
    better, worse = cli.json("diff", old, new, "--check"), cli.json("diff", new, old, "--check", status=1)
    assert [[each["change"] for each in diff["modes"]] for diff in (better, worse)] == [["fixed"], ["new"]]
    assert better["shared"] == 120 and "120 tasks" in cli("diff", old, new).stdout


def test_a_step_becomes_a_case_that_is_asked_and_replayed(cli, imported, serve):
    session, server = imported("s", careless(1, tasks=2)), serve(lambda call: 'get_booking(code="B-0000")')
    first = cli.json("cases", session)[0]["id"]
    assert "no tool call" in cli("episode", session, first, "--step", 3, "--expect", "hm", status=2).stderr
    said = cli("episode", session, first, "--step", 3, "--expect", 'get_booking(code="B-0000")', server.flags()).stdout
    cli("replay", session, "t.db", server.flags("next"))
    assert ": pass" in said and [case["verdict"] for case in cli.json("cases", "t.db")] == ["pass"]
    for call in server.calls:
        assert call.body["messages"][-1] == {"role": "tool", "content": "done get_user", "tool_call_id": "c0"}
        assert "cancel" in {tool["function"]["name"] for tool in call.body["tools"]}
