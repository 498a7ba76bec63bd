import asyncio
import threading

import pytest

from tests.server import Raw, flawless, in_turn, refusal
from workbench.core.errors import Paused, PausedByUser
from workbench.models import pace

RIGHT = "The answer is 3."
FAULTS = {
    "429": refusal(429, "slow down"),
    "500": refusal(500, "oops"),
    "529": refusal(529, "overloaded"),
    "reset": Raw(0),
    "error in a 200": Raw(200, {"error": {"message": "upstream failed"}, "choices": None}),
    "html in a 200": Raw(200, "<html>Bad gateway</html>", {"content-type": "text/html"}),
    "cut json": Raw(200, '{"choices": [{"mess'),
    "cut body": Raw(200, '{"cho', {"content-length": 999, "connection": "close"}),
    "empty": Raw(200, ""),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
async def test_a_fault_is_retried_by_one_policy(asker, serve, protocol, waits, fault):
    server = serve(in_turn(*[FAULTS[fault]] * 3))
    assert (await asker(server, protocol=protocol)()).text == RIGHT
    assert len(server.calls) == 4
    assert len(waits) == 3
    assert waits[0][0] < waits[2][0]


@pytest.mark.parametrize("how", ["hang", "drip"])
async def test_the_timeout_is_for_the_whole_call(asker, serve, protocol, waits, how):
    over = threading.Event()

    def script(call):
        if len(server.calls) > 1:
            return flawless(call)
        return Raw(200, " " * 5000, drip=0.02) if how == "drip" else str(over.wait(60))

    server = serve(script)
    assert (await asker(server, protocol=protocol, run={"timeout": 0.4})()).text == RIGHT
    over.set()
    assert waits[0][1] == "retrying: no reply within 0.4 s"


@pytest.mark.parametrize("header", [{"retry-after": "300"}, {"retry-after-ms": "300000"}])
async def test_retry_after_is_obeyed(asker, serve, protocol, waits, header):
    await asker(serve(in_turn(refusal(429, "slow down", header))), protocol=protocol)()
    assert waits == [(300, "retrying: the rate limit was reached")]


async def test_a_wait_of_an_hour_pauses(asker, serve):
    with pytest.raises(Paused, match="resets in about 1:00:00"):
        await asker(serve(in_turn(refusal(429, "slow down", {"retry-after": "3600"}))))()


async def test_a_pause_ends_a_wait(asker, serve):
    ask = asker(serve(in_turn(refusal(429, "slow down", {"retry-after": "300"}))))
    call = asyncio.create_task(ask())
    while not ask.client.waiting:
        await asyncio.sleep(0.01)
    ask.client.stop()
    with pytest.raises(PausedByUser):
        await call


@pytest.mark.parametrize(
    ("answer", "cause", "calls"),
    [
        (refusal(429, "insufficient_quota"), "quota", 1),
        (refusal(429, "project_spend_limit_exceeded"), "quota", 1),
        (refusal(402, "pay up"), "quota", 1),
        (refusal(401, "invalid key"), "refused the key", 1),
        (refusal(503, "down"), "not answering", 5),
    ],
)
def test_an_outside_limit_pauses_and_resume_finishes(cli, serve, data, protocol, waits, answer, cause, calls):
    server = serve(lambda call: flawless(call) if len(server.calls) <= 2 else answer)
    options = ["--data", data, "--limit", 4, "--concurrency", 1, "--patience", 1e-9]
    result = cli("baseline", "s.db", server.flags(protocol=protocol), options, status=3)
    assert cause in result.stderr
    assert "workbench resume" in result.stderr
    assert len(server.calls) == 2 + calls
    status = cli.json("status", "s.db")
    assert [status[name] for name in ("state", "passed", "failed", "unverified")] == ["paused", 2, 0, 0]
    server.script = flawless
    cli("resume", "s.db")
    assert cli.json("status", "s.db")["passed"] == 4
    assert len(server.calls) == 4 + calls


def test_a_server_that_is_down_pauses_and_the_run_can_move_to_another(cli, serve, data, protocol, waits):
    gone, other = serve(), serve()
    gone.stop()
    result = cli("baseline", "s.db", gone.flags(protocol=protocol), "--data", data, "--patience", 1e-9, status=3)
    assert gone.url in result.stderr
    cli("resume", "s.db", other.flags(protocol=protocol)[2:])
    assert len(other.calls) == 40


def test_the_cost_cap_pauses_until_it_is_raised(cli, server, data):
    dollar_a_call = ["--price", "0,200000", "--concurrency", 4]
    result = cli("baseline", "s.db", server.flags(), "--data", data, dollar_a_call, "--max-cost", 20, status=3)
    assert "cost cap of $20" in result.stderr
    paid = len(server.calls)
    assert 19 <= paid <= 21
    assert cli.json("status", "s.db")["usage"]["target"]["cost"] == paid
    cli("resume", "s.db", "--max-cost", 50)
    assert len(server.calls) == 40


@pytest.mark.parametrize(("flag", "amount"), [("--rpm", 6), ("--tpm", 108)])
def test_rate_limits_space_the_calls(cli, server, data, waits, monkeypatch, flag, amount):
    monkeypatch.setattr(pace, "time", type("Stopped", (), {"monotonic": lambda: 1000.0}))
    cli("baseline", "s.db", server.flags(), "--data", data, "--limit", 4, "--concurrency", 1, flag, amount)
    assert waits == [(pytest.approx(seconds), f"held to {flag}") for seconds in (10, 20, 30)]


async def test_concurrency_is_reached_and_not_passed(asker, serve):
    together, inside, seen = threading.Barrier(4, timeout=30), [], []

    def script(call):
        inside.append(call)
        seen.append(len(inside))
        together.wait()
        inside.pop()
        return flawless(call)

    ask = asker(serve(script), run={"concurrency": 4})
    await asyncio.gather(*(ask() for _ in range(12)))
    assert max(seen) == 4


def test_concurrency_halves_under_throttling_ignores_noise_and_grows_back():
    slots = pace.Slots(16)

    def limit_after(throttled, of=20):
        for index in range(of):
            slots.observe(index < throttled)
        return slots.limit

    assert [limit_after(count) for count in (2, 10, 10, 4, 0)] == [16, 8, 4, 4, 5]
    assert limit_after(200, of=200) == 1
    assert limit_after(0, of=400) == 16


async def test_a_throttling_server_lowers_the_concurrency(asker, serve, waits):
    ask = asker(serve(in_turn(*[FAULTS["429"]] * 39)))
    await asyncio.gather(*(ask() for _ in range(16)))
    assert ask.client._slots.limit == 4


async def test_replicas_share_the_calls_and_one_may_die(asker, serve, protocol, waits):
    first, second = serve(), serve()
    ask = asker(first, second, protocol=protocol)
    for _ in range(10):
        await ask()
    assert (len(first.calls), len(second.calls)) == (5, 5)
    first.script = lambda call: Raw(0)
    first.stop()
    assert {reply.text for reply in await asyncio.gather(*(ask() for _ in range(10)))} == {RIGHT}
    assert len(second.calls) == 15


def test_a_prompt_that_breaks_the_server_is_skipped_only_on_request(cli, serve, data, waits):
    server = serve(lambda call: Raw(500, "boom") if call.prompt == "What is 29 - 7?" else flawless(call))

    said = cli("baseline", "s.db", server.flags(), "--data", data, "--patience", 0.01, status=3).stderr
    assert "--skip-failing" in said
    cli("resume", "s.db", "--skip-failing")
    status = cli.json("status", "s.db")
    assert (status["state"], status["passed"], status["unverified"]) == ("idle", 39, 1)
