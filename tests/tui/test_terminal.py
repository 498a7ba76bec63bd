"""The app as a real process on a real pseudo-terminal, with a real detached worker."""

import os
import re
import select
import subprocess
import sys
import threading
import time

import pytest

from tests.server import drops_minus
from workbench.store.disk import locks

ON_A_TERMINAL = """
import os, runpy
os.login_tty(0)
runpy.run_module("workbench", run_name="__main__")
"""


def wait_for(done, terminal=None):
    """Reads the terminal meanwhile, and gives `done` what it has shown."""
    shown, deadline = b"", time.monotonic() + 60
    while not done(shown):
        assert time.monotonic() < deadline, shown[-2000:]
        if select.select([terminal] if terminal else [], [], [], 0.05)[0]:
            shown += os.read(terminal, 65536)
    return shown


@pytest.mark.slow
def test_killing_the_terminal_ends_the_app_and_leaves_the_worker_running(probed, target, cli, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    gate = threading.Event()
    target.script = lambda call: gate.wait(60) and drops_minus(call)
    terminal, inside = os.openpty()
    app = subprocess.Popen([sys.executable, "-c", ON_A_TERMINAL, "open", probed], stdin=inside)
    os.close(inside)
    try:
        first = wait_for(lambda shown: b"idle" in shown, terminal)
        assert not re.search(rb"\x1b\[(\d+;)*[34][0-8][;m]", first), "NO_COLOR leaves the terminal's own colours"
        os.write(terminal, b"b70\r")
        wait_for(lambda _: target.calls, terminal)
        os.close(terminal)
        app.wait(60)
        assert cli.json("status", probed)["state"] == "running"
    finally:
        app.kill()
        gate.set()
    wait_for(lambda _: not locks.has_worker(probed))
    assert cli.json("status", probed)["run"]["state"] == "done"


@pytest.mark.slow
def test_opening_loads_no_heavy_module():
    code = "import sys, workbench.cli.open; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"openai", "anthropic", "torch", "hdbscan", "scipy", "numpy", "pydantic"} & set(loaded)
