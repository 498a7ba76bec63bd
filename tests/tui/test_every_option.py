"""The forms that have every option of a command."""

import subprocess
from pathlib import Path

import pytest

from workbench.cli.forms import ACTIONS
from workbench.core.errors import WorkbenchError
from workbench.store import kept, runs
from workbench.store.disk import locks
from workbench.store.file import Store


@pytest.mark.slow
@pytest.mark.parametrize("name", ACTIONS.commands)
def test_each_offered_command_parses_into_a_call(name):
    more = {"import": ["log.csv"], "replay": ["new.db"], "hypothesis": ["Why"], "report": ["-o", "r.md"]}
    more |= {"export": ["-o", "c.csv"], "probe": ["--budget", "9"], "diagnose": ["--budget", "9"]}
    call = ACTIONS.parse(name, ["s.db", *more.get(name, [])])
    assert call.args[0].session in (Path("s.db"), Path("new.db"))
    assert not {"--json", "--detach"} & {option.flag for option in ACTIONS.options(name)}


def test_a_bad_value_is_an_ordinary_error():
    with pytest.raises(WorkbenchError, match="--budget"):
        ACTIONS.parse("probe", ["s.db", "--budget", "many"])


@pytest.mark.slow
async def test_a_form_starts_a_run_without_running_the_command_line(drive, probed, monkeypatch):
    monkeypatch.setattr(subprocess, "run", None)
    async with drive(probed) as user:
        user.app.state.actions = ACTIONS
        await user.type("!", "signs", ["enter"], "40", ["enter"])
        await user.finish()
        assert (runs.every(user.store)[-1].kind, runs.every(user.store)[-1].state) == ("signs", "done")
        assert kept.COMMANDS.get(user.store)[-1].startswith("workbench signs --budget=40")


@pytest.mark.slow
def test_a_form_queues_its_run_behind_a_worker(probed):
    with locks.as_worker(Path(probed)):
        ACTIONS.parse("probe", ["--budget=50", "--", str(probed)])()
    with Store.open(Path(probed)) as store:
        assert [(run.kind, run.budget) for run in runs.queued(store)] == [("probe", 50)]
