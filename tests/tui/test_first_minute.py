"""What a new user came for takes at most six keys from opening, and the screen offers each of them."""

import shutil

import pytest

from workbench.store import notebook, runs
from workbench.store.cases import results


async def test_the_worst_mode_and_a_failure_need_no_key(drive, probed, cli):
    mode = cli.json("modes", probed)[0]
    async with drive(probed) as user:
        await user.until(mode["title"])
        assert mode["title"] in user.row and "count as the model's" in user.prose
        assert f"✗ {results.get(user.store, mode['pair'][0]).case.prompt} -> got" in user.screen


@pytest.mark.slow
async def test_two_keys_start_the_search_for_its_remedy(drive, probed):
    async with drive(probed) as user:
        await user.until("C on a finding seeks a remedy")
        await user.press("C", "enter")
        await user.finish()
        assert runs.every(user.store)[-1].kind == "remedy" and "No remedy tried" not in user.prose


async def test_two_keys_reject_a_verdict(drive, probed, cli):
    async with drive(probed) as user:
        await user.until("Enter cases")
        await user.press("enter")
        await user.until("+ good")
        await user.press("+")
    assert len(cli.json("cases", probed, "--filter", "label:rejected")) == 1


async def test_two_keys_lead_to_writing_a_hypothesis(drive, probed):
    async with drive(probed) as user:
        await user.press("5")
        assert "Press h to write one" in user.prose
        await user.press("h")
        await user.type("It thinks in <think> tags", ["enter"])
        assert notebook.hypotheses(user.store)[0].claim == "It thinks in <think> tags"


async def test_another_session_is_compared_from_the_first_screen(drive, probed):
    shutil.copy(probed, probed.with_name("other.db"))
    async with drive(probed) as user:
        await user.press("D", "enter")
        await user.until("Right: ")
        assert user.screen.splitlines()[1].startswith(" Right: ")


@pytest.mark.slow
@pytest.mark.usefixtures("spelling_for_topics")
async def test_findings_that_came_while_the_app_was_closed_are_in_sight(drive, cli, imported):
    desks = enumerate("abcdefghijkl" * 20)
    rows = [{"prompt": f"Ticket {n}", "response": "Done.", "desk": desk, "correct": desk > "c"} for n, desk in desks]
    session = imported("s", rows)
    async with drive(session) as user:
        await user.until("f finds out why")
    title = cli.json("modes", session)[0]["title"]
    async with drive(session) as user:
        await user.until("count as the model's")
        assert f"● {title}"[:30] in user.screen
