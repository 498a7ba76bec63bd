from pathlib import Path

import pytest


@pytest.mark.slow
def test_the_demo_runs_the_whole_loop_and_names_its_file(cli, server):
    Path("sessions").mkdir()

    said = cli("demo", "--headless", server.flags(), "--budget", 500)

    assert "Where   Subtraction, when" in said.stdout and "What    It " in said.stdout and "Remedy  No" in said.stdout
    assert "workbench open sessions/demo.db" in said.stderr
    assert cli.json("status", "sessions/demo.db")["state"] == "idle" and len(server.calls) <= 500
