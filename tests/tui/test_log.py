"""Opening a log: its reading is shown, changed by key, and imported."""

import asyncio
from functools import partial
from pathlib import Path

import pytest

from tests.logs.samples import essays, log_of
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
