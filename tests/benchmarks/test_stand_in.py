"""The stand-in is as hard as the measurements say, and its scorer gives credit only where it is due."""

import json
import math
import urllib.request
from collections import Counter
from random import Random
from statistics import mean

import pytest

from tests.benchmarks.harness import StandIn

STAND_IN = StandIn()


@pytest.fixture(scope="module")
def world():
    return STAND_IN.world(1)


def cases(world, name, count):
    """Gives new points of a family, each with its prompt."""
    family, rng = world.families[name], Random("test")
    return [(point := family.draw(rng), family.prompt.format(**point)) for _ in range(count)]


def ask(server, prompt, **more):
    body = json.dumps({"model": "planted", "messages": [{"role": "user", "content": prompt}], **more}).encode()
    with urllib.request.urlopen(f"{server.address}/v1/chat/completions", body) as reply:
        return json.load(reply)["choices"][0]


def mode(family, rule, status="confirmed"):
    return {"family": family, "rule": rule, "status": status}


def test_each_of_eight_families_has_two_small_weaknesses(world):
    planted = world.models["planted"]
    assert list(Counter(each.family for each in planted).values()) == [2] * 8
    for each in planted:
        share = mean(STAND_IN.holds(each.rule, point) for point, _ in cases(world, each.family, 2_000))
        assert 0.002 < share < 0.14, each


def test_the_patched_model_loses_four_weaknesses_and_gains_one(world):
    planted, patched = set(world.models["planted"]), set(world.models["patched"])
    assert (len(planted - patched), len(patched - planted)) == (4, 1)


def test_another_seed_plants_other_weaknesses(world):
    assert not set(STAND_IN.world(2).models["planted"]) & set(world.models["planted"])


@pytest.mark.parametrize(
    ("model", "inside", "outside", "doubts"), [("planted", 0.85, 0.03, True), ("flat", 0.1, 0.1, False)]
)
def test_a_model_fails_at_its_rates(world, model, inside, outside, doubts):
    failed, confidence = {True: [], False: []}, {True: [], False: []}
    for name in world.families:
        rules = [each.rule for each in world.models["planted"] if each.family == name]
        for point, prompt in cases(world, name, 800):
            answer = world.answer(model, prompt)
            wrong = answer.value != point["answer"]
            failed[any(STAND_IN.holds(rule, point) for rule in rules)].append(wrong)
            confidence[wrong].append(answer.confidence)
    assert mean(failed[True]) == pytest.approx(inside, abs=0.05)
    assert mean(failed[False]) == pytest.approx(outside, abs=0.01)
    assert (mean(confidence[True]) < mean(confidence[False]) - 0.02) == doubts


@pytest.mark.slow
def test_the_workbench_gets_the_answers_of_the_seeds_world(world, cli):
    with STAND_IN.serve(1) as server:
        cli("baseline", "s.db", *server.flags(), "--family", STAND_IN.families, "--limit", 80)
        asked = cli.json("cases", "s.db")
        choice, stats = ask(server, asked[0]["prompt"], logprobs=True), server.stats()
    right = [str(world.answer("planted", case["prompt"]).value) == str(case["reference"]) for case in asked]
    assert [case["verdict"] for case in asked] == ["pass" if each else "fail" for each in right]
    assert 60 < sum(right) < 80
    confidence = world.answer("planted", asked[0]["prompt"]).confidence
    assert math.exp(choice["logprobs"]["content"][0]["logprob"]) == pytest.approx(confidence)
    assert (stats["calls"], stats["distinct"]) == (81, 80)


def test_a_noisy_server_draws_its_errors_afresh_and_a_slow_one_waits(world):
    weak = world.models["planted"][0]
    prompt = next(prompt for point, prompt in cases(world, weak.family, 2_000) if STAND_IN.holds(weak.rule, point))
    with STAND_IN.serve(1, "--noisy", "--latency", 0.02) as server:
        assert len({ask(server, prompt)["message"]["content"] for _ in range(6)}) > 1
        assert server.stats()["seconds"] >= 5 * 0.02


@pytest.mark.slow
def test_the_scorer_credits_only_confirmed_modes_that_match(world):
    exact, most, sliver, unconfirmed = world.models["planted"][:4]
    modes = [
        mode(exact.family, exact.rule),
        mode(exact.family, exact.rule),
        mode(most.family, f"({most.rule}) and answer % 97 % 4 > 0"),
        mode(sliver.family, f"({sliver.rule}) and answer % 97 % 4 == 0"),
        mode(unconfirmed.family, unconfirmed.rule, status="candidate"),
        mode(unconfirmed.family, "True"),
        mode(unconfirmed.family, "no_such_name > 0"),
        mode(None, None),
    ]
    found = STAND_IN.score(1, "planted", modes)
    assert found.pop("mean_overlap") == pytest.approx((1 + 0.75) / 2, abs=0.05)
    assert found == {"planted": 16, "recovered": 2, "confirmed": 7, "false": 3}
