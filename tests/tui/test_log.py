"""Opening a log: its reading is shown, changed by key, and imported."""

import asyncio
import time
from functools import partial
from pathlib import Path

import pytest

from tests.logs.samples import essays, log_of
from workbench.app.logs.draft import Draft
from workbench.store.disk import locks
from workbench.tui import opening


@pytest.fixture
def show(drive, write):
    return lambda rows: drive(size=(110, 30), arrange=partial(opening.for_log, path=write("log.jsonl", rows)))


async def test_a_role_changes_by_one_key_and_the_preview_follows(show):
    async with show(log_of("query", "gt", "llm_reply")) as user:
        await user.until("30 pass, 10 fail")
        assert "log.jsonl · 40 rows" in user.screen and "What is 100 + 13?" in user.row and "prompt" in user.row
        await user.press("j", "space")
        await user.until(lambda: "score" in user.row and "30 pass" not in user.prose)


async def test_a_rule_answers_the_question_and_is_saved(show):
    async with show(essays(score=lambda at, ok: 5 if ok else 1)) as user:
        await user.until("nothing says which of them pass")
        await user.press("enter")
        assert "New session" not in user.screen
        await user.press("=", "enter")
        await user.until("30 pass, 10 fail")
        await user.press("w", "enter")
        await user.until("Saved")
    assert 'pass_when = "score >= 5"' in Path("log.toml").read_text()


@pytest.mark.model
async def test_enter_imports_the_log_as_it_is_shown(show, cli):
    async with show(log_of("query", "gt", "llm_reply")) as user:
        await user.until("30 pass, 10 fail")
        await user.press("enter")
        user.send("enter")
        await user.until(lambda: not user.app.is_running or user.app.return_value)
    while locks.has_worker(Path("log.db")):
        await asyncio.sleep(0.05)
    assert cli.json("status", "log.db")["passed"] == 30


@pytest.mark.slow
async def test_a_rule_holds_though_the_import_is_asked_for_before_the_preview_has_followed(show, cli, monkeypatch):
    monkeypatch.setattr("workbench.runs.find_modes.FindModes.plan", lambda store: None)
    shown = Draft.shown
    async with show(essays(score=lambda at, ok: 5 if ok else 1)) as user:
        await user.until("nothing says which of them pass")
        monkeypatch.setattr(Draft, "shown", lambda draft: time.sleep(0.5) or shown(draft))
        for key in ("=", "enter", "enter", "enter"):
            user.send(key)
        await user.until(lambda: not user.app.is_running or user.app.return_value)
    while locks.has_worker(Path("log.db")):
        await asyncio.sleep(0.05)
    assert cli.json("status", "log.db")["passed"] == 30


async def test_the_rule_that_is_offered_is_for_the_field_under_the_cursor(show):
    async with show(essays(relevance=lambda at, ok: 1 + at % 5, fluency_score=lambda at, ok: 5 if ok else 1)) as user:
        await user.until("Press = to say")
        await user.press("G", "=")
        assert "fluency_score >= 5" in user.screen


@pytest.mark.slow
async def test_a_log_of_several_models_offers_each_and_all(show, drive):
    rows = [row | {"model": name} for name in ("ant", "bee") for row in log_of("query", "gt", "llm_reply")]
    async with show(rows) as user:
        await user.until("Press @")
        await user.type("@", "bee", ["enter"])
        await user.until("30 pass, 10 fail")
        await user.type("@", "All", ["enter"])
        user.send("enter")
        await user.until(lambda: not user.app.is_running or user.app.return_value)
    folder = user.app.return_value
    async with drive(folder / "ant.db", arrange=partial(opening.for_folder, folder=folder)) as user:
        await user.until("On 40 shared cases")


async def test_the_arrows_pick_a_model_and_a_spare_field_of_yes_or_no_is_offered_as_the_verdict(show):
    rows = [
        {"model": model, "prompt": f"Write poem {at}.", "response": f"A poem, number {at}.", "Fit to print": at < good}
        for model, good in (("gpt-4", 10), ("gpt-5", 15), ("gpt-6", 18))
        for at in range(20)
    ]
    async with show(rows) as user:
        await user.until("several models")
        await user.press("@", "down", "down", "down", "up", "enter")
        await user.until("If 'Fit to print' says which rows pass")
        await user.type(["G", "=", "ctrl+u"], "Fit to print == True", ["enter"])
        await user.until("15 pass, 5 fail")


async def test_a_grades_labels_are_listed_while_its_rule_is_typed_and_a_sample_is_called_one(show):
    grades = "false", "mostly true", "partly true", "false"
    rows = [{"prompt": f"Name fact {n}.", "response": f"Fact {n}.", "rating": grades[n % 4]} for n in range(601)]
    async with show(rows) as user:
        await user.until("Press = to say")
        await user.press("=")
        await user.until('rating holds "false" (301), "mostly true" (150), "partly true" (150).')
        await user.press("enter")
        await user.until("Of 500 of the 601 rows")
