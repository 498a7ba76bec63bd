from pathlib import Path
from random import Random

import pytest

from tests.server import Raw, drops_minus, refusal
from tests.worker import crashing

pytestmark = pytest.mark.slow

FAULTS = [
    refusal(429, "slow down", {"retry-after-ms": "5"}),
    refusal(500, "oops"),
    refusal(529, "overloaded"),
    Raw(0),
    Raw(200, " ", drip=3),  # a hang
    Raw(200, {"choices": [{"message": {"content": "too late"}}]}, drip=0.1),
    Raw(200, {"error": {"message": "upstream failed"}}),
    Raw(200, "<html>Bad gateway</html>", {"content-type": "text/html"}),
]


def test_kills_lose_only_the_calls_in_flight(cli, server, family):
    session, server.latency = Path("s.db").resolve(), 0.01

    kills = sum(
        crashing.crash_repeatedly(session, server, each, 2, Random(0)) for each in crashing.commands(family, 120)
    )

    status = cli.json("status", session)
    assert kills >= 3 and crashing.repeated(server) <= kills * crashing.IN_FLIGHT
    assert status["state"] == "idle" and status["passed"] + status["failed"] == crashing.require_sound(session) <= 360
    assert not crashing.wrong_replies(session)
    assert cli.json("notebook", session)[0]["outcome"] == "supported"


@pytest.mark.slow
def test_a_killed_diagnosis_loses_only_the_calls_in_flight(cli, server, family, tmp_path):
    server.latency, session = 0.01, tmp_path / "s.db"
    crashing.crash_repeatedly(session, server, ["diagnose", "--family", family, "--budget", 500], 2, Random(5), 3)
    assert len(cli.json("remedy", session)) == 1 and crashing.require_sound(session) <= 500


def test_with_three_calls_in_ten_failing_the_verdicts_are_those_of_a_clean_run(cli, serve, family):
    rng = Random(0)
    flaky = serve(lambda call: rng.choice(FAULTS) if rng.random() < 0.3 else drops_minus(call))

    for name, server in (("clean.db", serve()), ("flaky.db", flaky)):
        cli("baseline", name, server.flags(), "--family", family, "--limit", 200, "--timeout", 1, "--concurrency", 32)

    assert cli.json("cases", "flaky.db") == cli.json("cases", "clean.db") and len(flaky.calls) > 250
