"""The audit finds wrong references, and changes no verdict."""

import json
import shutil

from tests.compare.exams import answers, is_flawed
from tests.groups.logs import answered, question
from tests.modes.test_blame import tickets


def places(cli, session, suspects):
    ids = [case["id"] for case in cli.json("cases", session)]
    return [ids.index(each["id"]) for each in suspects]


def test_models_that_agree_against_a_reference_make_it_suspect(cli, sat):
    first, *_ = sessions = sat(a=0.9, b=0.85, c=0.9, d=0.8)
    before = cli.json("status", first)
    assert [mode["blame"] for mode in cli.json("modes", first) if mode["status"] == "confirmed"] == ["model"]

    suspects = cli.json("audit", first, sessions)
    assert all(map(is_flawed, at := places(cli, first, suspects)[:25])) and len(suspects) < 40
    assert (
        "4 of 4 models answer" in suspects[0]["reason"]
        and "of the 60 cases whose subject is law" in suspects[0]["reason"]
    )
    assert suspects[0]["proposed"] == list(answers("x", 1))[at[0]]["response"]

    (mode,) = [mode for mode in cli.json("modes", first) if mode["status"] == "confirmed"]
    assert (mode["rule"], mode["blame"]) == ("subject == 'law'", "test")
    after = cli.json("status", first)
    assert after["passed"] == before["passed"] and f"without {len(suspects)} suspects" in after["headline"]


def test_a_mode_that_mixes_a_flawed_subject_with_a_weak_one_is_parted(cli, imported, sat):
    rows = zip(answers("a", 0.95, 480), answers("a", 0.5, 480), strict=True)
    own = imported("a", [weak if row["subject"] == "art" else row for row, weak in rows])
    cli("modes", own)
    cli("audit", own, sat({"count": 480}, b=0.9, c=0.9, d=0.9))
    blames = {mode["rule"]: mode["blame"] for mode in cli.json("modes", own) if mode["status"] == "confirmed"}
    assert blames == {"subject == 'law'": "test", "subject == 'art'": "model"}


def test_a_sound_test_has_no_likely_suspect(cli, sat):
    suspects = cli.json("audit", sat({"flawed": lambda at: False}, a=0.8, b=0.8, c=0.8, d=0.8))
    assert not any(each["likely"] for each in suspects)


def test_one_model_twice_is_one_witness(cli, sat, imported):
    (first,) = sat(a=0.9)
    again = imported("again", [row | {"model": "a"} for row in answers("other draws")])
    done = cli("audit", first, first, shutil.copy(first, "copy.db"), again, "--json")
    assert json.loads(done.stdout) == [] and "again.db is no witness: it holds the same model" in done.stderr


def test_models_near_chance_give_no_evidence(cli, sat):
    done = cli("audit", sat(a=0.25, b=0.3, c=0.28), "--json")
    assert json.loads(done.stdout) == [] and "no evidence" in done.stderr and "near chance" in done.stderr


def test_labels_that_are_never_offered_come_first(cli, imported):
    suspects = cli.json("audit", session := imported("s", rows := list(tickets())))
    assert {rows[at]["reference"] for at in places(cli, session, suspects)} == {"refund", "lost_abroad"}
    assert "does not offer the reference" in suspects[0]["reason"]


def test_like_prompts_with_unlike_references(cli, imported):
    twins = [
        {"prompt": form(question(0)), "reference": e, "response": "7"} for form, e in ((str.upper, 7), (str.title, 8))
    ]
    (suspect,) = cli.json("audit", session := imported("s", [*answered("p" * 10), *twins]))
    assert places(cli, session, [suspect]) == [11] and suspect["proposed"] == 7


def test_repeats_that_agree_against_the_reference(cli, server, data):
    cli("baseline", "s.db", server.flags(), "--data", data, "--repeats", 3)
    suspects = cli.json("audit", "s.db")
    assert len(suspects) == 10 and "All 3 repeats answer" in suspects[0]["reason"] and not suspects[0]["likely"]
    cli("modes", "s.db")
    status = cli.json("status", "s.db")
    assert status["blame"] == {"model": status["failed"]} and "No suspect is sure enough" in status["headline"]


def test_a_dispute_with_the_files_own_verdict(cli, imported):
    rows = [row | {"score": int(row["response"] == "7" and at > 0)} for at, row in enumerate(answered("ppf" * 10))]
    suspects = cli.json("audit", session := imported("s", rows))
    assert places(cli, session, suspects) == [0] and "disagree" in suspects[0]["reason"]


def test_a_judge_weighs_each_suspect_once(cli, sat, serve):
    judge = serve(lambda call: '{"verdict": "fail", "reason": "Another option is right."}')
    flags = "--judge", "openai/judge", "--judge-base-url", judge.flags()[-1]
    suspects = cli.json("audit", sessions := sat(a=0.9, b=0.9, c=0.9), *flags)
    assert all("The judge rejects the reference" in each["reason"] for each in suspects)
    assert 0 < len(suspects) == len(judge.calls)
    assert cli.json("audit", sessions, *flags) == suspects and len(judge.calls) == len(suspects)
