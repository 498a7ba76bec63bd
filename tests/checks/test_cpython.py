"""Code runs in real CPython only when the user asks, and then reaches nothing."""

import shutil
import socket

import pytest

from workbench.core.errors import WorkbenchError
from workbench.sandbox import SandboxError, cpython

NEEDS_CPYTHON = "import zlib\ndef f(text):\n    return hex(zlib.crc32(text.encode()))[:{}]"
ROWS = [
    {"prompt": f"Write f, take {n}.", "reference": "assert f('a') == '0xe8'", "response": NEEDS_CPYTHON.format(n)}
    for n in (4, 5)
]


@pytest.fixture
def bubblewrap():
    try:
        cpython.require()
    except WorkbenchError as error:
        pytest.skip(error.cause)


def verdicts(cli, session):
    return [case["verdict"] for case in cli.json("cases", session)]


def test_it_settles_what_the_sandbox_cannot_but_a_copy_of_the_session_does_not_use_it(cli, write, bubblewrap):
    cli("import", "s.db", write("code.jsonl", ROWS))
    assert verdicts(cli, "s.db") == ["unverified", "unverified"]
    assert "1 from unverified to fail" in cli("recheck", "s.db", "--cpython").output
    assert verdicts(cli, "s.db") == ["pass", "fail"]
    cli("export", "s.db", "-o", "sent.db")
    cli("recheck", "sent.db")
    assert verdicts(cli, "sent.db") == ["unverified", "unverified"]


def test_the_code_has_no_files_no_network_and_a_time_limit(write, bubblewrap):
    with socket.create_server(("127.0.0.1", 0)) as listening:
        attempts = {
            f"open({str(write('own.txt', 'private'))!r})": "FileNotFoundError",
            f"import socket; socket.create_connection({listening.getsockname()})": "ConnectionRefusedError",
            "while True: pass": "TimeoutError",
        }
        for code, kind in attempts.items():
            with pytest.raises(SandboxError) as raised:
                cpython.run(f"{code}\n1", seconds=2)
            assert raised.value.kind == kind


def test_without_bubblewrap_the_flag_says_what_to_install(cli, write, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert "bubblewrap" in cli("import", "s.db", write("code.jsonl", ROWS), "--cpython", status=2).output


def test_a_bubblewrap_that_cannot_limit_a_folder_gets_none_to_write_in(bubblewrap, write, monkeypatch, tmp_path):
    older = f"""#!/bin/sh
case "$*" in *--help*) echo "usage: bwrap --tmpfs DEST"; exit;; *--size*) echo "Unknown option --size"; exit 1;; esac
exec {shutil.which("bwrap")} "$@"
"""
    write("bwrap", older).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert cpython.run("\n1 + 1") == 2
    with pytest.raises(SandboxError, match="OSError"):
        cpython.run("import tempfile\ntempfile.mkstemp()")
