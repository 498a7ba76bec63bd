"""A command that stays silent says what it is doing."""

import time

from workbench.cli import waiting
from workbench.core import progress


def test_a_slow_task_shows_its_estimate_and_its_first_results(monkeypatch, capsys):
    for name in ("_PATIENCE", "_TICK"):
        monkeypatch.setattr(waiting, name, 0.01)
    said = ""
    with waiting.shown(), progress.task("Finding modes", 4) as task:
        task.started -= 60
        task.advance()
        task.news.append("Found so far: \x1b[2J")
        for _ in range(2_000):
            if "left" in (said := said + capsys.readouterr().err):
                break
            time.sleep(0.005)
    assert "Finding modes, 25%, about" in said and "Found so far" in said and "\x1b" not in said


def test_a_quick_one_shows_nothing(capsys):
    with waiting.shown():
        assert list(progress.over([1, 2], "Counting")) == [1, 2]
    assert not capsys.readouterr().err and not progress.under_way
