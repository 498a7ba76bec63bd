import subprocess
import sys

import pytest

from workbench.models.function import load_function


@pytest.fixture
def app(write, monkeypatch):
    """Writes the user's module, and gives the options that name its function."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def app(source):
        write("users_app.py", source)
        return ["--model", "python/users_app:answer"]

    yield app
    sys.modules.pop("users_app", None)
    load_function.cache_clear()


@pytest.mark.parametrize(
    ("source", "response"),
    [
        ("def answer(prompt): return 29", "29"),
        ("async def answer(prompt): return prompt.upper()", "WHAT IS 29 - 0?"),
        ("def answer(text, system, messages): return [system, messages[0]['role']]", '["Be brief.", "user"]'),
        ("def answer(prompt): pass", ""),
    ],
)
def test_a_function_is_a_target(cli, app, data, source, response):
    cli("baseline", "s.db", app(source), "--data", data, "--limit", 1, "--system", "Be brief.")
    assert [case["response"] for case in cli.json("cases", "s.db")] == [response]


def test_an_exception_that_passes_is_retried(cli, app, data, waits):
    model = app("divisors = [1, 0]\ndef answer(prompt): return 29 // divisors.pop()")
    cli("baseline", "s.db", model, "--data", data, "--limit", 1)
    assert cli.json("status", "s.db")["passed"] == 1


@pytest.mark.parametrize("error", ["KeyError", "SystemExit", "StopIteration"])
def test_a_function_that_always_raises_pauses_the_run(cli, app, data, waits, error):
    model = app(f"def answer(prompt): raise {error}")
    assert error in cli("baseline", "s.db", model, "--data", data, "--patience", 1e-9, status=3).stderr
    assert cli.json("cases", "s.db") == []


@pytest.mark.parametrize("source", ["other = 1", "answer = 1", "def answer(:", "raise SystemExit(1)"])
def test_a_function_that_does_not_load_leaves_no_file(cli, app, data, tmp_path, source):
    assert "Cannot load the function" in cli("baseline", "s.db", app(source), "--data", data, status=2).stderr
    assert not (tmp_path / "s.db").exists()


@pytest.mark.slow
def test_a_call_that_hangs_holds_up_neither_the_run_nor_the_exit(app, data):
    model = app("import time\nnaps = [999]\ndef answer(prompt):\n    if naps: time.sleep(naps.pop())\n    return 29")
    options = ["--data", data, "--limit", "1", "--concurrency", "1", "--timeout", "0.3"]
    command = [sys.executable, "-m", "workbench", "baseline", "s.db", *model, *options]
    assert "1 passed" in subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout
