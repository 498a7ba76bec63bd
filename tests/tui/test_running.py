import asyncio
import re
import threading

import numpy as np
import pytest

from tests.generate import scripted
from tests.groups.logs import answered
from tests.server import drops_minus, refusal
from workbench.core.investigation import Node
from workbench.models.embeddings.encoder import Encoder
from workbench.runs.engine import control
from workbench.runs.inputs import Inputs
from workbench.runs.probe import Probe
from workbench.store import runs, tree
from workbench.store.cases import results
from workbench.store.disk import locks
from workbench.store.file import Store
from workbench.tui import opening
from workbench.tui.text import search


@pytest.fixture
def gate(target):
    """The target answers only while this is set."""
    opened = threading.Event()
    target.script = lambda call: opened.wait(60) and drops_minus(call)
    yield opened
    opened.set()


@pytest.mark.slow
async def test_a_new_session_is_set_up_in_the_app(drive, server, data, cli, tmp_path):
    async with drive() as user:
        await user.type("+openai/m", ["tab"], f"{server.url}/v1", ["tab"], "sums.json", ["tab"], "40", ["tab"], "0")
        await user.press("enter")
        assert "There is no file sums.json" in user.prose and "openai/m" in user.screen
        assert not list(tmp_path.glob("*.db"))
        await user.type(["tab", "tab"], "l")
        assert "First case: What is 29 - 0?" in user.screen and "up to 40 calls" in user.screen
        user.send("enter")
        await user.until(lambda: user.app.return_value)
    async with drive(user.app.return_value) as user:
        await user.finish()
        assert "75% (60-86)" in user.row
        await user.until(lambda: "kind: big" in user.screen and "kind: small" in user.screen)
    async with drive() as user:
        assert "session.db" in user.row


async def test_a_session_that_is_mostly_unverified_leads_with_that(drive, cli, write, tmp_path):
    cli("import", "s.db", write("log.jsonl", answered("p" * 29 + "u" * 71)))
    async with drive(tmp_path / "s.db") as user:
        await user.press("1")
        assert "! 71% of 100 cases are unverified" in user.prose and "idle 71% unverified" in user.prose
        assert "29% " in user.row and user.prose.index("29% right") < user.prose.index("100% ")


@pytest.mark.slow
async def test_a_baseline_pauses_and_resumes(drive, probed, target, gate):
    async with drive(probed) as user:
        await user.type("b70", ["enter"])
        await user.until(lambda: target.calls)
        assert "▶ running baseline 0/" in user.prose
        await user.press("p")
        await user.until(lambda: not user.store.value("SELECT 1 FROM commands"))
        gate.set()
        await user.finish()
        assert "Paused. p resumes" in user.prose
        await user.press("k")
        assert "‖ paused baseline 1/" in user.prose
        await user.press("p")
        await user.finish()
        assert "right of 70" in user.screen and "■ idle" in user.screen
    assert len({call.prompt for call in target.calls}) == len(target.calls)


@pytest.mark.slow
async def test_a_run_that_stops_says_why_and_carries_on_once_the_settings_are_mended(drive, probed, target, server):
    target.script = lambda call: refusal(401, "[red]No entry[/red] \x1b[2J")
    async with drive(probed) as user:
        await user.type("b65", ["enter"])
        await user.finish()
        await user.press("R")
        assert "[red]No entry[/red]" in user.prose and "\x1b" not in user.screen
        await user.type("S", ["ctrl+u"], "openai/other", ["enter"])
        assert "has one target" in user.prose
        await user.type(["ctrl+u"], "openai/m", ["tab", "ctrl+u"], f"{server.url}/v1", ["enter"])
        await user.press("p")
        await user.finish()
        assert "done" in user.row and server.calls


async def test_a_probe_behind_a_failed_baseline_does_not_hide_it(drive, probed, target, gate):
    target.script = lambda call: gate.wait(60) and refusal(404, "No such model")
    async with drive(probed) as user:
        await user.type("b65", ["enter"])
        await user.type("P5", ["enter"])
        assert "once the run before it has ended" in user.screen
        gate.set()
        await user.finish()
        assert "The baseline failed" in user.screen
        assert [run.kind for run in runs.unfinished(user.store)] == ["baseline", "probe"]
        await user.press("R", "d")
        assert "Cancelled 2 runs" in user.screen and "■ idle" in user.screen


@pytest.mark.slow
async def test_the_tree_is_live_and_a_running_probe_takes_more_budget(drive, probed, target, gate):
    async with drive(probed) as user:
        await user.type("P10", ["enter"])
        await user.until("▶ difference")
        visits = tree.nodes(user.store)[0].visits
        assert "0 of 10 calls used" in user.screen and str(visits) in user.row
        await user.type("+15", ["enter"])
        assert "0 of 25 calls used" in user.screen
        gate.set()
        await user.finish()
        assert len(target.calls) == 25 and "25 of 25 calls used" in user.screen
        assert str(visits + 25) in user.row and "▶" not in user.screen
        spent = re.search(r"in all probes, (.*?modes)", user.screen, re.DOTALL)[1]
        assert sum(map(int, re.findall(r"\d+", spent))) == sum(
            r.used for r in runs.every(user.store) if r.kind == "probe"
        )


@pytest.mark.slow
async def test_pruning_and_focus_decide_where_the_calls_go(drive, probed, target, write, family):
    sums = family.read_text().replace("difference", "sum").replace("} - {", "} + {").replace("a - b", "a + b")
    write("sum.toml", sums)

    async def signs_asked():
        target.calls.clear()
        await user.type("+12", ["enter"])
        await user.finish()
        return {call.prompt.split()[3] for call in target.calls}

    async with drive(probed) as user:
        await user.type("P5", ["tab"], "sum.toml", ["enter"])
        await user.finish()
        await user.press("g", "d")
        assert "difference" in user.row and "dropped" in user.row
        assert await signs_asked() == {"+"}
        await user.press("u", "O")
        assert "only here" in user.row
        assert await signs_asked() == {"-"}
        await user.press("space", "j")
        assert "sum" in user.row, "a folded node hides its children"


@pytest.mark.slow
async def test_probing_around_a_failure_asks_its_neighbours(drive, probed, target):
    async with drive(probed) as user:
        await user.press("3")
        case = user.state.view.card[0].result.case
        await user.type("a20", ["enter"])
        await user.finish()
        assert any(node.anchor == case.id and node.visits for node in tree.nodes(user.store))
        assert "of 20 calls used" in user.screen


@pytest.mark.slow
async def test_an_edited_prompt_is_asked_on_the_spot(drive, probed, target):
    async with drive(probed) as user:
        await user.press("3", "e")
        await user.type(" Not yet.", ["escape"])
        assert "Ask it" not in user.screen and not locks.has_worker(probed)
        await user.press("e")
        assert "Not yet." in user.screen, "Esc cancels, and loses nothing"
        await user.type(["ctrl+u"], "What is 9 - 4?", ["ctrl+d", "ctrl+u"], "5", ["enter"])
        await user.finish()
        assert [call.prompt for call in target.calls] == ["What is 9 - 4?"]
        assert "✓ pass" in user.screen and "by the move 'edited'" in user.screen
        assert not results.data_sets(user.store), "a later probe would spend its budget there"


@pytest.mark.slow
async def test_a_family_is_read_edited_and_exported(drive, probed, target, cli, tmp_path):
    async with drive(probed) as user:
        await user.press("F")
        assert 'answer = "a - b"' in user.screen
        await user.type("e", "oops", ["ctrl+d"])
        assert "✗" in user.screen and "oops" in user.screen, "a broken family is refused, and kept for mending"
        await user.type(["backspace"] * 4, ["down", "down", "end", "left"], " Be brief.", ["ctrl+d"])
        assert "Saved difference" in user.screen
        await user.type("w", ["enter"], "b1", ["enter"])
        await user.finish()
    assert target.calls[0].prompt.endswith("? Be brief.")
    assert "Be brief." in cli("families", tmp_path / "families.toml").output


async def test_someone_elses_session_asks_before_it_loads_code(drive, probed):
    async with drive(probed) as user:
        user.store.change("""UPDATE settings SET value = '{"model": "python/theirs:ask"}' WHERE name = 'target'""")
        await user.type("P5", ["enter"])
        assert "run the Python code theirs:ask" in user.prose
        await user.press("n")
        assert not runs.unfinished(user.store)


@pytest.mark.slow
async def test_the_demo_turns_the_panes_as_the_work_moves_on(drive, probed, target, gate):
    with Store.open(probed) as store:
        Probe.plan(store, Inputs(), 5)
        control.detach(store)
    async with drive(probed, arrange=opening.for_demo) as user:
        assert "right of" in user.screen
        gate.set()
        await user.until("● confirmed")


@pytest.mark.slow
async def test_a_generator_is_named_in_the_app_and_its_work_can_be_traced(
    drive, serve, cli, write, tmp_path, monkeypatch
):
    monkeypatch.setattr(Encoder, "embed", lambda _, texts: np.ones((len(texts), 4)) / 2)
    generator, seeds = serve(scripted.ScriptedGenerator()), write("shop.jsonl", scripted.seeds(6))
    await asyncio.to_thread(cli, "baseline", "s.db", serve(scripted.target).flags(), "--data", seeds)
    async with drive(tmp_path / "s.db", size=(160, 48)) as user:
        await user.type("S", ["tab", "tab"], "openai/g", ["tab"], f"{generator.url}/v1", ["enter"])
        await user.type("P80", ["enter"])
        await user.finish()
        assert f"Calls to the generator: {len(generator.calls)} calls" in user.prose
        await user.press("F")
        assert "lifted" in user.row and "def solve" in user.screen
        await user.press("enter")
        assert "Family: lifted from case" in user.prose


def test_a_branch_is_said_to_fail_most_only_if_it_does():
    def why(calls, failures):
        first = Node("a", "source", "a", score=2, visits=calls, failures=failures)
        return search.why(first, [first, Node("b", "source", "b", score=1, visits=80, failures=20)])

    assert "most failures" in why(40, 20) and "fewest calls" in why(20, 0) and "left to find" in why(100, 5)
