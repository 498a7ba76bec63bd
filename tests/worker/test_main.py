import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.server import drops_minus
from workbench.runs.engine import control
from workbench.store.disk import locks
from workbench.store.file import Store

SESSION = Path("s.db")
ANSWERED, IN_FLIGHT = 10, 4


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def command_was_taken():
    with Store.open(SESSION, read_only=True) as store:
        return not store.value("SELECT count(*) FROM commands")


@pytest.fixture
def gated(serve):
    """A server that answers a few calls, and holds the rest until its gate opens."""
    tickets = threading.Semaphore(ANSWERED)

    def script(call):
        if not tickets.acquire(blocking=False):
            server.gate.wait(60)
        return drops_minus(call)

    server = serve(script)
    server.gate = threading.Event()
    yield server
    server.gate.set()


@pytest.fixture
def start(gated, data):
    """Runs a baseline in its own process group, until its calls are held."""
    processes = []

    def start(*more):
        arguments = ["baseline", SESSION, "--data", data, *gated.flags(), "--concurrency", IN_FLIGHT, *more]
        process = subprocess.Popen(
            [sys.executable, "-m", "workbench", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        processes.append(process)
        until(lambda: len(gated.calls) >= ANSWERED + IN_FLIGHT or process.poll())
        assert not process.poll(), process.communicate()[0]
        return process

    yield start
    for each in processes:
        each.kill()
        each.wait()
        each.stdout.close()


def standing(cli):
    status = cli.json("status", SESSION)
    return status["state"], status["passed"] + status["failed"]


@pytest.mark.slow
def test_a_detached_worker_outlives_its_command_pauses_and_resumes(cli, start, gated):
    command = start("--detach")
    assert "A worker is running" in command.communicate(timeout=60)[0]
    with pytest.raises(ProcessLookupError):
        os.killpg(command.pid, signal.SIGHUP)
    assert standing(cli) == ("running", ANSWERED)
    assert "already running" in cli("resume", SESSION, status=2).stderr

    with Store.open(SESSION) as store:
        assert control.pause(store)
    until(command_was_taken)
    gated.gate.set()
    cli("pause", SESSION)
    assert standing(cli) == ("paused", ANSWERED + IN_FLIGHT)

    cli("resume", SESSION, "--detach")
    until(lambda: not locks.has_worker(SESSION))
    assert standing(cli) == ("idle", 40)
    assert len(gated.calls) == 40


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP], ids=["ctrl-c", "terminal closed"])
def test_a_signal_pauses_and_keeps_the_calls_in_flight(cli, start, gated, number):
    process = start()
    gated.latency = 0.2
    os.killpg(process.pid, number)
    gated.gate.set()
    said = process.communicate(timeout=60)[0]
    assert (process.returncode, "workbench resume" in said, "Traceback" in said) == (0, True, False)
    assert standing(cli) == ("paused", len(gated.calls))
    gated.latency = 0
    cli("resume", SESSION)
    assert standing(cli) == ("idle", 40)
    assert len(gated.calls) == 40


@pytest.mark.slow
def test_a_second_ctrl_c_leaves_at_once(cli, start):
    process = start()
    until(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None)
    assert "Traceback" not in process.communicate()[0]
    assert standing(cli) == ("interrupted", ANSWERED)


@pytest.mark.slow
def test_a_kill_loses_only_the_calls_in_flight(cli, start, gated):
    process = start()
    process.kill()
    process.wait()
    assert standing(cli) == ("interrupted", ANSWERED)
    gated.gate.set()
    assert "30 passed, 10 failed" in cli("resume", SESSION).stdout
    assert standing(cli) == ("idle", 40)
    assert len(gated.calls) == 40 + IN_FLIGHT


@pytest.mark.slow
def test_nothing_is_bought_twice(cli, server, data):
    cli("baseline", SESSION, server.flags(), "--data", data, "--limit", 15)
    assert "Nothing is paused" in cli("resume", SESSION).stdout
    cli("baseline", SESSION, "--data", data, "--limit", 15)
    assert len(server.calls) == 15
    cli("baseline", SESSION, "--data", data, "--repeats", 2)
    cli("recheck", SESSION)
    assert len(server.calls) == 80
    assert standing(cli) == ("idle", 40)


@pytest.fixture
def paused(cli, server, data):
    cap = ["--price", "0,200000", "--max-cost", 5, "--concurrency", 1]
    cli("baseline", SESSION, server.flags(), "--data", data, cap, status=3)


def test_the_same_command_carries_on_with_its_run(cli, server, data, paused):
    cli("baseline", SESSION, "--data", data, "--max-cost", 99)
    run = cli.json("status", SESSION)["run"]
    assert (run["id"], run["used"], run["budget"], len(server.calls)) == (1, 40, 40, 40)


def test_a_cancelled_run_keeps_what_it_bought(cli, paused):
    assert "Cancelled 1 run" in cli("pause", SESSION, "--cancel").stdout
    assert standing(cli) == ("idle", 5)
