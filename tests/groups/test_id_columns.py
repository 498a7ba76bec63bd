"""A column of ids whose rows fail together is a group, whatever its name."""

import uuid
from random import Random

import pytest

from tests.groups.logs import question
from workbench.core.records import Case
from workbench.modes.groups import id_columns

IDS = {
    "hex": lambda at: f"{Random(at).getrandbits(32):08x}",
    "uuid": lambda at: str(uuid.UUID(int=Random(at).getrandbits(128))),
    "prefixed": lambda at: f"user_{at}",
    "token": lambda at: "cus_" + "".join(Random(at).choices("abcdXYZ0123456789", k=12)),
    "address": lambda at: f"{question(at).split()[0]}@example.org",
    "number": lambda at: 1000 + 7 * at,
}


def found(value_of, chance_of, values=40):
    rng = Random(0)
    cases = [Case(f"q{at}", values={"x": value_of(at // 10)}) for at in range(10 * values)]
    return id_columns.find(cases, {case.id: rng.random() > chance_of(at // 10) for at, case in enumerate(cases)})


def luck(at):
    return Random(f"luck {at}").betavariate(0.6, 1.4)


@pytest.mark.parametrize("kind", IDS)
def test_ids_are_groups_only_if_their_rows_share_their_luck(kind):
    assert found(IDS[kind], luck) == "x"
    assert found(IDS[kind], lambda at: 0.3) is None


def test_one_weak_id_is_left_to_be_a_mode():
    assert found(IDS["hex"], lambda at: 1 if at == 3 else 0.05) is None


@pytest.mark.parametrize(
    ("value_of", "chance_of"),
    [
        (lambda at: question(at).split()[0], luck),
        (lambda at: f"2026-{1 + at // 28:02}-{1 + at % 28:02}", luck),
        (lambda at: 100 * at, lambda at: at / 40),
        (lambda at: f"level {at}", lambda at: 0.8 if at > 25 else 0.1),
    ],
    ids=["words", "dates", "a length", "a level"],
)
def test_values_that_say_or_measure_something_are_no_ids(value_of, chance_of):
    assert found(value_of, chance_of) is None


@pytest.mark.slow
@pytest.mark.usefixtures("spelling_for_topics")
def test_two_logs_of_lucky_and_unlucky_users_give_no_mode_and_no_alarm(cli, imported):
    def log(seed):
        rng = Random(seed)
        chances = [rng.betavariate(0.6, 1.4) for _ in range(40)]
        rows = [{"prompt": question(at), "visitor": IDS["hex"](at // 10)} for at in range(400)]
        return [row | {"score": int(rng.random() > chances[at // 10])} for at, row in enumerate(rows)]

    a, b = imported("a", log(1)), imported("b", log(2))
    assert not [
        mode for mode in cli.json("modes", a) if mode["status"] == "confirmed" or "visitor" in (mode["rule"] or "")
    ]
    assert "400 cases in 40 groups, going by the column visitor, whose rows fail together" in cli("status", a).stdout
    assert not cli.json("diff", a, b)["regressions"]
    cli("modes", a, "--use", "visitor")
    assert cli.json("status", a)["groups"] == 400


def test_tasks_that_are_worded_alike_are_no_trials_of_one(cli, imported):
    def episode(order, score, wording=0):
        call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
        turns = [
            {"role": "user", "content": f"{question(wording)} The order is {order}."},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "done"},
            {"role": "assistant", "content": f"Refunded, with {score}."},
        ]
        return {"messages": turns, "score": score}

    others = [episode("Z", 1, wording) for wording in range(1, 41)]
    session = imported("s", [episode("A", 1), episode("A", 0), episode("B", 1), episode("C", 0), *others])
    status, cases = cli.json("status", session), cli.json("cases", session)
    assert (status["groups"], status["episodes"]["tasks"]) == (41, 43)
    assert [len(cli.json("episode", session, case["id"])["trials"]) for case in cases[:4]] == [2, 2, 1, 1]
    assert len(cli.json("cases", session, "--filter", "is:sometimes")) == 2
