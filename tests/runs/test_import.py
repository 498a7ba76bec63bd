"""An import is a run: it can stop part way, says so, resumes, and has the session to itself."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.groups.logs import answered
from workbench.runs.engine import checking
from workbench.store.cases import rows
from workbench.store.file import explain


@pytest.fixture
def log(write, monkeypatch):
    monkeypatch.setattr(checking, "_BATCH", 10)
    return write("log.jsonl", answered("pf" * 25))


@pytest.fixture
def stop_at_row_25(monkeypatch):
    """Has the import's 25th row do something first."""

    def arrange(event):
        add, counted = rows.of_reply, iter(range(1, 999))

        def adding(*given, **named):
            if next(counted) == 25:
                event()
            return add(*given, **named)

        monkeypatch.setattr(rows, "of_reply", adding)

    return arrange


def fill_the_disk():
    raise explain(OSError(errno.ENOSPC, "No space left on device"), Path("s.db"))


def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


@pytest.mark.parametrize(("event", "status"), [(press_ctrl_c, 130), (fill_the_disk, 3)])
def test_a_stopped_import_says_so_and_resumes(cli, log, stop_at_row_25, event, status):
    stop_at_row_25(event)
    cli("import", "s.db", log, status=status)
    stopped = cli.json("status", "s.db")
    assert stopped["state"] == "interrupted" and "only part of its file" in stopped["cautions"][0]
    assert 0 < stopped["passed"] < 25
    cli("resume", "s.db")
    done = cli.json("status", "s.db")
    assert (done["state"], done["passed"], done["failed"], done["cautions"]) == ("idle", 25, 25, [])


def test_a_file_that_has_changed_is_imported_again_and_not_resumed(cli, log, write, stop_at_row_25):
    stop_at_row_25(press_ctrl_c)
    cli("import", "s.db", log, status=130)
    write("log.jsonl", answered("pf" * 30))
    assert "has moved or changed" in cli("resume", "s.db", status=3).stderr
    cli("import", "s.db", log)
    done = cli.json("status", "s.db")
    assert (done["state"], done["passed"]) == ("idle", 30)


def start(*arguments):
    return subprocess.Popen(
        [sys.executable, "-m", "workbench", "import", "s.db", *arguments], stderr=subprocess.DEVNULL
    )


@pytest.mark.slow
def test_a_killed_import_resumes(cli, write, tmp_path):
    with start(write("log.jsonl", answered("pf" * 2000))) as importing:
        while importing.poll() is None and not (
            list(tmp_path.glob("s.db-wal")) and cli.json("status", "s.db")["passed"]
        ):
            time.sleep(0.02)
        importing.kill()
    assert cli.json("status", "s.db")["state"] == "interrupted"
    cli("resume", "s.db")
    assert cli.json("status", "s.db")["passed"] == 2000


@pytest.mark.slow
def test_two_imports_at_once_do_not_mix_their_models(cli, write):
    logs = {name: write(f"{name}.jsonl", answered(name * 2000)) for name in "pf"}
    started = {name: start(path, "--name", name) for name, path in logs.items()}
    ended = {each.wait(): name for name, each in started.items()}
    status = cli.json("status", "s.db")
    assert sorted(ended) == [0, 2] and status["target"].startswith(ended[0])
    assert (status["passed"], status["failed"]) == {"p": (2000, 0), "f": (0, 2000)}[ended[0]]


def sums(count):
    """Rows of which every seventh is wrong, and every tenth is a near-copy of the one before."""
    numbers = [n - 1 if n % 10 == 0 else n for n in range(1, count + 1)]
    prompts = [f"Shelf x{n}y holds {n} jars of z{n}w and gains {3 * n}. How many now?" for n in numbers]
    return [
        {"prompt": prompt + "?" * (at % 10 == 0), "reference": 4 * n, "response": f"It is {4 * n + (at % 7 == 0)}."}
        for at, (prompt, n) in enumerate(zip(prompts, numbers, strict=True), 1)
    ]


@pytest.mark.slow
def test_helper_processes_give_the_verdicts_and_groups_of_one_process(cli, write, monkeypatch):
    log = write("log.jsonl", sums(140))
    cli("import", "one.db", log)
    monkeypatch.setattr(checking, "_BATCH", 30)
    monkeypatch.setattr(checking, "_WORTH_SHARING", 1)
    monkeypatch.setattr("workbench.findings.groups._WORTH_A_PROCESS", 1)
    # Only a process that starts afresh can now check a number or find a group.
    monkeypatch.setattr("workbench.checks.numbers.number.readings", None)
    monkeypatch.setattr("workbench.modes.groups.near_copies.labels", None)
    cli("import", "many.db", log)
    assert cli.json("cases", "many.db") == cli.json("cases", "one.db")
    status = cli.json("status", "many.db")
    assert (status["failed"], status["groups"]) == (20, 126)
    assert "0 verdicts changed" in cli("recheck", "many.db").stdout
