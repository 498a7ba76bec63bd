import subprocess
import sys
from pathlib import Path

import pytest

from workbench.runs.engine import kind
from workbench.runs.engine.kind import RunKind
from workbench.store import runs
from workbench.store.cases import results
from workbench.store.file import Store


@pytest.fixture
def store(cli, server, data):
    cli("baseline", "s.db", server.flags(), "--data", data)
    with Store.open(Path("s.db")) as opened:
        yield opened


@pytest.fixture
def count(monkeypatch):
    """The kind of run that docs/architecture.md gives as its example."""
    monkeypatch.setattr(kind, "_KINDS", dict(kind._KINDS))

    class Count(RunKind):
        name = "count"
        word: str
        most: int = 100

        async def run(self, job):
            return f"{sum(self.word in case.prompt for case in results.cases(job.store)[: self.most])} prompts."

    return Count


def test_a_subclass_with_a_name_is_a_kind_that_the_worker_runs(cli, store, count):
    run = count.plan(store, word="- 1")
    assert cli("resume", "s.db").stdout == "11 prompts.\n"
    assert (runs.get(store, run).state, runs.get(store, run).spec) == ("done", {"word": "- 1"})


def test_the_same_spec_carries_on_with_its_unfinished_run(store, count):
    assert count.plan(store, word="a") == count.plan(store, word="a") != count.plan(store, word="b")


@pytest.mark.parametrize(
    ("name", "spec", "message"),
    [("job", {}, "unknown kind, 'job'"), ("retest", {"mode": "x"}, "whose mode is not valid")],
)
def test_a_stored_run_that_makes_no_sense_fails_with_its_cause(cli, store, name, spec, message):
    run = runs.add(store, name, spec, 0)
    assert message in cli("resume", "s.db", status=2).stderr
    assert runs.get(store, run).state == "failed"


@pytest.mark.slow
def test_a_baseline_loads_no_other_kind():
    code = """import sys
from workbench.core.investigation import Run
from workbench.runs.engine.kind import spec_of
spec_of(Run(1, "baseline", {"cases": ""}))
print(sorted({"numpy", "scipy", "workbench.runs.probe"} & sys.modules.keys()))"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.slow
def test_a_probe_starts_without_scipy():
    code = "import sys, workbench.cli.probe, workbench.runs.probe; print({'scipy', 'torch'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
