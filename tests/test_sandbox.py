from concurrent.futures import ThreadPoolExecutor

import pytest

from workbench import sandbox
from workbench.sandbox import SandboxError


def test_gives_the_last_expression_and_what_was_printed():
    printed = []
    assert sandbox.run("print('hi')\n[a**30, b.upper()]", {"a": 10, "b": "x"}, printed=printed) == [10**30, "X"]
    assert printed == ["hi\n"]


def test_has_the_modules_that_it_promises():
    modules = "math datetime re decimal statistics itertools collections json random"
    assert all(name in sandbox.SUBSET for name in modules.split())
    assert sandbox.run("".join(f"import {name}\n" for name in modules.split()) + "math.comb(5, 2)") == 10


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("1 +", "SyntaxError"),
        ("import subprocess", "ModuleNotFoundError"),
        ("import socket", "ModuleNotFoundError"),
        ("def f(): return f()\nf()", "RecursionError"),
        ("'x' * 2**30", "MemoryError"),
        ("while True: pass", "TimeoutError"),
        ("import time\nwhile True: time.sleep(100)", "TimeoutError"),
        ("while True:\n    try:\n        while True: pass\n    except BaseException: pass", "TimeoutError"),
    ],
)
def test_bad_code_is_an_error_and_the_sandbox_lives_on(code, kind):
    with pytest.raises(SandboxError) as raised:
        sandbox.run(code, seconds=0.1)
    assert raised.value.kind == kind
    assert sandbox.run("1 + 1") == 2


@pytest.mark.parametrize(
    "code",
    [
        "open(path).read()",
        "open(path, 'w').write('changed')",
        "from pathlib import Path\nPath(path).read_text()",
        "import os\nos.environ['MY_KEY']",
    ],
)
def test_has_no_files_or_environment(code, write, monkeypatch):
    monkeypatch.setenv("MY_KEY", "private")
    path = write("private.txt", "private")
    with pytest.raises(SandboxError):
        sandbox.run(code, {"path": str(path)})
    assert path.read_text() == "private"


@pytest.mark.parametrize(("code", "value"), [("x", object()), ("x", "\ud83d"), ("'\ud83d'", 0)], ids=range(3))
def test_what_cannot_be_sent_in_is_a_sandbox_error(code, value):
    with pytest.raises(SandboxError):
        sandbox.run(code, {"x": value})


def test_runs_share_nothing_and_repeat_exactly():
    code = "import random, datetime\nleft = 1\n(random.random(), datetime.date.today().year)"
    first = sandbox.run(code)
    assert sandbox.run(code) == (first[0], 2025)
    with pytest.raises(SandboxError, match="NameError"):
        sandbox.run("left")


def test_many_threads_may_use_it():
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda n: sandbox.run("n * 2", {"n": n}), range(40))) == list(range(0, 80, 2))
