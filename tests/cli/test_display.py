"""A command that stays silent says what it is doing, and its tables show text as it is."""

import os
import pty
import subprocess
import sys
import time

import pytest

from workbench.cli import display, output
from workbench.core import events

SLOW_TASK = """
import time
from workbench.cli import display
from workbench.core import events
display._PATIENCE = 0
with display.shown(), events.task("probe: [red]searching", 40, counts_calls=True) as task:
    task.advance(10)
    time.sleep(0.8)
"""


def test_a_slow_task_shows_its_estimate_and_its_first_results(monkeypatch, capsys):
    for name in ("_PATIENCE", "_TICK", "_LINE_EVERY"):
        monkeypatch.setattr(display, name, 0.01)
    said = ""
    with display.shown(), events.task("Finding modes", 1_000) as task:
        task.advance(10)
        events.emit(events.EarlyResult("Found so far: \x1b[2J"))
        for _ in range(2_000):
            if "left" in (said := said + capsys.readouterr().err) and "Found" in said:
                break
            time.sleep(0.005)
    assert "Finding modes, 1%, about" in said and "Found so far" in said and "\x1b" not in said


def test_a_quick_one_shows_nothing(capsys):
    with display.shown():
        assert list(events.over([1, 2], "Counting")) == [1, 2]
    assert not capsys.readouterr().err


@pytest.mark.slow
def test_a_terminal_gets_a_bar_with_the_calls_so_far():
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-c", SLOW_TASK], stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    drawn = os.read(ours, 100_000).decode()
    assert "probe: [red]searching" in drawn and "10 of 40" in drawn and "━" in drawn


def test_a_table_is_aligned_and_obeys_no_markup(capsys):
    output.table([("id", "prompt"), ("中文", "[bold]:smile:\x1b[2J"), (1, "x" * 150)])
    assert capsys.readouterr().out.splitlines() == ["id    prompt", "中文  [bold]:smile:\\x1b[2J", "1     " + "x" * 150]


def test_a_table_that_is_too_long_to_read_is_parted_by_tabs(capsys):
    output.table([(row, "a\tb") for row in range(5_000)])
    assert capsys.readouterr().out.splitlines()[-1] == "4999\ta b"
