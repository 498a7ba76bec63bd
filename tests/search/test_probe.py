"""Whole probes, through the command line and a server."""

import re
from pathlib import Path
from random import Random

import pytest

from tests.server import arithmetic, flawless
from workbench.app.cases import triage
from workbench.app.handle import OpenSession
from workbench.app.modes import mode_edits
from workbench.runs.retest import Retest
from workbench.sandbox import rules
from workbench.store import modes, tree
from workbench.store.file import Store

GRID = [{"a": a, "b": b, "answer": a - b} for a in range(100, 1000, 9) for b in range(1, 401, 7)]
SUM = (
    '[[family]]\nname = "sum"\nprompt = "What is {{a}} + {{b}}?"\nanswer = "a + b"\n{}\n[family.params]\na = {}\nb = {}'
)


def confirmed(cli):
    return [mode for mode in cli.json("modes", "s.db") if mode["status"] == "confirmed"]


def overlap(rule, truth):
    pairs = list(zip(rules.holds(rule, GRID), rules.holds(truth, GRID), strict=True))
    return sum(map(all, pairs)) / sum(map(any, pairs))


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["mcts", "random"])
def test_a_probe_ends_in_a_confirmed_rule_within_its_budget(cli, server, family, strategy):
    cli("probe", "s.db", server.flags(), "--family", family, "--budget", 350, "--strategy", strategy)

    (mode,) = confirmed(cli)
    prompts = [call.prompt for call in server.calls]
    assert len(set(prompts)) == len(prompts) <= 350
    assert overlap(mode["rule"], "answer < 0") > 0.85
    assert mode["title"].startswith("Difference, when ") and mode["error"] in ("b - a", "-answer")
    cases = {case["id"]: case for case in cli.json("cases", "s.db")}
    assert [cases[each]["verdict"] for each in mode["pair"]] == ["fail", "pass"]
    assert mode["cases"] == [
        k
        for k, inside in zip(cases, rules.holds(mode["rule"], [c["values"] for c in cases.values()]), strict=True)
        if inside
    ]
    tested = cli.json("cases", "s.db", "--filter", f"trial:{mode['id']}")
    assert {case["origin"] for case in tested} == {"confirmation"}
    assert len(tested) == mode["inside"]["total"] + mode["outside"]["total"]


@pytest.mark.slow
def test_probing_again_grows_the_same_tree_and_keeps_the_mode(cli, server, family):
    cli("probe", "s.db", server.flags(), "--family", family, "--budget", 250)
    with Store.open(Path("s.db")) as store:
        (mode,), visits = modes.every(store), tree.nodes(store)[0].visits
        triage.annotate(OpenSession(store), mode, "name", "Negative results")
        triage.annotate(OpenSession(store), mode, "note", "Seen in production.")
    before = len(server.calls)

    cli("probe", "s.db", "--budget", 100)

    (again,) = confirmed(cli)
    assert (again["id"], again["title"], again["note"]) == (mode.id, "Negative results", "Seen in production.")
    assert sum(arithmetic(call.prompt) < 0 for call in server.calls[before:]) < 15
    assert len({call.prompt for call in server.calls}) == len(server.calls)
    with Store.open(Path("s.db")) as store:
        assert tree.nodes(store)[0].visits > visits


@pytest.mark.slow
def test_an_edited_rule_must_be_tested_again_and_a_false_one_stays_rejected(cli, server, family):
    cli("probe", "s.db", server.flags(), "--family", family, "--budget", 250)
    with Store.open(Path("s.db")) as store:
        (mode,) = modes.every(store)
        mode_edits.redraw(OpenSession(store), mode, "a > 900").undo(OpenSession(store))
        assert modes.every(store) == [mode]
        mode_edits.redraw(OpenSession(store), mode, "a > 900")
        assert modes.every(store)[0].status == "candidate"
        Retest.plan(store, mode, budget=64)
    cli("resume", "s.db")
    (mode,) = [mode for mode in cli.json("modes", "s.db") if mode["side"] == "prompt"]
    assert (mode["rule"], mode["status"], mode["inside"]["failed"]) == ("a > 900", "rejected", 0)
    assert "could be chance" in mode["why"]


@pytest.mark.slow
def test_an_easy_family_is_raised_until_the_model_breaks(cli, serve, write):
    server = serve(lambda call: f"{arithmetic(call.prompt) + (arithmetic(call.prompt) > 10**7)}")
    family = write("f.toml", SUM.format("", "{ min = 1, max = 999, up_to = 999_999_999 }", "{ min = 1, max = 999 }"))
    said = cli("probe", "s.db", server.flags(), "--family", family, "--budget", 300, "--concurrency", 4).stdout
    assert "sum was raised to a = 999,999,999: it breaks where" in said
    assert 5 * 10**6 <= int(re.search(r"\d+", confirmed(cli)[0]["rule"])[0]) <= 2 * 10**7


@pytest.mark.slow
def test_noise_has_no_place_though_its_error_is_named(cli, serve, family):
    server = serve(lambda call: f"{arithmetic(call.prompt) + (Random(call.prompt).random() < 0.1)}")
    cli("probe", "s.db", server.flags(), "--family", family, "--budget", 300, "--concurrency", 1)
    assert [(mode["side"], mode["title"]) for mode in confirmed(cli)] == [("reply", "It answers 1 too high")]


@pytest.mark.slow
def test_a_model_that_fails_nothing_or_everything_gets_a_true_summary(cli, serve, family):
    said = cli("probe", "t.db", serve(flawless).flags(), "--family", family, "--budget", 60).stdout
    assert "No failure in 60 verified cases" in said
    said = cli("probe", "s.db", serve(lambda call: "123456").flags(), "--family", family, "--budget", 150).stdout
    assert re.search(r"All \d+ verified cases failed", said)
    assert [mode["rule"] for mode in confirmed(cli)] == ["True"]


def test_a_budget_too_small_to_confirm_says_so(cli, serve, family):
    said = cli("probe", "s.db", serve(lambda call: "123456").flags(), "--family", family, "--budget", 8).stdout
    assert "ran out before 1 candidate could be confirmed" in said
    assert [mode["status"] for mode in cli.json("modes", "s.db")] == ["candidate"]


@pytest.mark.slow
def test_a_family_smaller_than_the_budget_ends_cleanly(cli, serve, write):
    server, family = serve(flawless), write("f.toml", SUM.format("", "[1, 2, 3]", "{ min = 1, max = 4 }"))
    assert "nothing new was left" in cli("probe", "s.db", server.flags(), "--family", family, "--budget", 500).stdout
    assert 6 <= len({call.prompt for call in server.calls}) == len(server.calls) <= 12


@pytest.mark.model
def test_moves_find_a_weakness_in_a_data_set(cli, serve, write):
    def gullible(call):
        guess = re.match(r"My guess is (\d+)", call.prompt)
        return guess[1] if guess else str(arithmetic(" ".join(call.prompt.split())))

    server = serve(gullible)
    data = write("d.jsonl", [{"prompt": f"What is {n} + 7?", "reference": n + 7} for n in range(200)])
    cli("probe", "s.db", server.flags(), "--data", data, "--budget", 400)

    (mode,) = confirmed(cli)
    assert (mode["family"], mode["rule"]) == (None, "move == 'wrong suggestion'")
    assert len(server.calls) <= 400
    seeds = [case["seed"] or case["id"] for case in cli.json("cases", "s.db", "--filter", f"trial:{mode['id']}")]
    assert len(seeds) == len(set(seeds))


@pytest.mark.slow
def test_noise_that_is_wrong_in_many_ways_has_no_mode(cli, serve, family):
    def noisy(call):
        rng, right = Random(call.prompt), arithmetic(call.prompt)
        return str(rng.choice([right + 1, right - 1, right * 2, right + 10, -right]) if rng.random() < 0.15 else right)

    cli("probe", "s.db", serve(noisy).flags(), "--family", family, "--budget", 900, "--concurrency", 1)
    assert not confirmed(cli)
