import asyncio
import json

import pytest

from tests.server import arithmetic
from workbench.store.cases import labels
from workbench.store.file import Store


def labelled(cli, session):
    return {case["prompt"]: case["label"] for case in cli.json("cases", session) if case["label"]}


async def test_one_key_labels_and_advances_and_undo_goes_back(drive, probed, cli):
    first, second, third = [case for case in cli.json("cases", probed) if case["verdict"] == "fail"][:3]
    async with drive(probed) as user:
        await user.press("3")
        for part in (first["prompt"], first["response"], first["reason"], f"Reference: {first['reference']}"):
            assert part in user.prose
        await user.press("c", "x")
        assert third["prompt"] in user.row
        assert f"✓+ {second['prompt']}" in user.screen, "a rejected case stays in place"
        assert labelled(cli, probed) == {first["prompt"]: "confirmed", second["prompt"]: "rejected"}
        await user.press("u")
        assert f"✗  {second['prompt']}" in user.row
        await user.type("gn")
        assert second["prompt"] in user.row
        await user.press("u", "u")
        assert "nothing to undo" in user.screen
    assert not labelled(cli, probed)


@pytest.mark.slow
async def test_marks_tags_and_filters_work_together(drive, probed, cli):
    failed = cli.json("status", probed)["failed"]
    async with drive(probed) as user:
        await user.press("3")
        await user.type(["space", "space"], "#seen", ["enter"], "/-tag:seen", ["enter"])
        assert f"1/{failed - 2}" in user.screen
        await user.press("*", "c")
        assert len(labels.reviewed(user.store)) == failed - 2
        await user.press("u")
        assert not labels.reviewed(user.store)
        await user.type("/is:odd", ["enter"])
        assert "Unknown filter is:odd" in user.prose
        await user.type(["ctrl+u"], "zebra", ["enter"])
        assert "No case matches zebra" in user.prose


async def test_keys_typed_ahead_keep_their_order(drive, probed):
    async with drive(probed) as user:
        await user.type("3/", ["ctrl+u"], "verdict:pax", ["backspace"], "ss", ["enter"], "c")
        assert "/ verdict:pass" in user.screen and "✗-" in user.screen
        await user.press("k")
        assert "The check said pass" in user.screen


@pytest.mark.slow
async def test_esc_comes_all_the_way_back_and_reopening_restores_the_place(drive, probed):
    async with drive(probed) as user:
        await user.press("3", "j", "j")
        before, row = user.screen, user.row
        await user.type(["enter"], "mode 1", ["enter"])
        assert "● confirmed" in user.screen
        await user.type(["enter"], "pair", ["enter"])
        assert "1/2" in user.screen
        await user.press("escape", "escape")
        assert user.screen == before
        await user.press("m")
        assert row in user.screen, "a case is most like itself"
    async with drive(probed) as user:
        assert user.row == row


async def test_a_case_shows_where_it_came_from(drive, probed):
    async with drive(probed, size=(160, 48)) as user:
        await user.type("3/origin:search", ["enter"])
        assert "Origin: search at difference/" in user.screen
        assert "Answer: computed by the family's code" in user.screen
        assert "In mode: 1" in user.screen


async def test_marked_cases_are_saved_as_a_data_file(drive, probed, tmp_path):
    async with drive(probed) as user:
        await user.press("3")
        await user.type(["space", "space"], "w", ["enter"], "w", ["enter"])
        assert "Cannot write cases.jsonl" in user.prose, "nothing is overwritten"
    rows = [json.loads(line) for line in (tmp_path / "cases.jsonl").read_text().splitlines()]
    assert [row["reference"] for row in rows] == [arithmetic(row["prompt"]) for row in rows] and len(rows) == 2


async def test_judged_verdicts_are_marked_and_compared_with_the_labels(drive, serve, cli, write, tmp_path):
    judge = serve(lambda call: '{"verdict": "fail", "reason": "It is rude."}')
    log = write("log.jsonl", [{"prompt": f"Greet guest {n}.", "response": "Go away."} for n in range(3)])
    await asyncio.to_thread(cli, "import", "s.db", log, "--rubric", "It is polite.", judge.flags(role="judge"))
    async with drive(tmp_path / "s.db") as user:
        await user.press("3")
        assert "✗j" in user.row and "the judge" in user.screen
        await user.press("c", "x")
        assert "Your labels agree with the judge on 1 of 2" in user.prose
        await user.press("1")
        assert "Your labels agree with the judge: 50%" in user.prose


@pytest.mark.slow
async def test_repeats_tell_stable_failures_from_flaky_ones(drive, probed, target, write):
    answers = iter("1221")
    target.script = lambda call: next(answers) if "1 + 1" in call.prompt else "9"
    write("two.jsonl", [{"prompt": f"What is {n} + {n}?", "reference": 2 * n} for n in (1, 2)])
    async with drive(probed) as user:
        await user.type("b2", ["tab"], "two.jsonl", ["tab"], "3")
        assert "up to 6 calls" in user.screen
        await user.press("enter")
        await user.finish()
        await user.press("G", "z")
        assert "1 always failed, 1 sometimes failed" in user.prose
        await user.type("z3/is:flaky", ["enter"])
        assert "1 + 1" in user.row and "flaky: 1 of 3 failed" in user.screen
        await user.type("/", ["ctrl+u"], "is:stable", ["enter"])
        assert "2 + 2" in user.row and "stable: 3 of 3 failed" in user.screen


async def test_a_read_only_session_opens_for_reading(drive, probed):
    probed.chmod(0o444)
    before = probed.read_bytes()
    async with drive(probed) as user:
        await user.press("3", "c")
        assert "is read-only" in user.prose
    with Store.open(probed) as store:
        assert not labels.reviewed(store) and probed.read_bytes() == before


@pytest.mark.slow
async def test_what_every_prompt_shares_is_folded_and_a_reference_is_corrected_in_place(drive, imported, cli):
    rules = "You are the arithmetic desk. Follow the house rules at all times. " * 9
    rows = [
        {"prompt": f"{rules}\nAdd {n} and 7.", "reference": n + 7 + (n == 3), "response": f"{n + 7}"} for n in range(30)
    ]
    async with drive(session := imported("s", rows)) as user:
        await user.press("3")
        assert "house rules" not in user.prose and "got 10, expected 11" in user.row and "3 and 7" in user.row
        await user.press("l")
        assert "house rules" in user.prose
        await user.type(["escape"], "e10", ["enter"])
    assert cli.json("status", session)["failed"] == 0


async def test_a_row_shows_the_question_and_not_its_retrieved_context(drive, imported):
    rows = [
        {"question": f"Who runs shop {at}?", "context": f"Page {at}. " + "Lorem ipsum. " * 40, "reference": "Ann"}
        for at in range(4)
    ]
    async with drive(imported("s", [row | {"response": "Bob"} for row in rows])) as user:
        await user.press("3")
        assert "Who runs shop" in user.row and "Lorem" not in user.row
