"""Awkward replies and well-known file layouts, each with the verdicts that are right for it."""

import json
from pathlib import Path

import pytest

from workbench.checks.verdict import decide
from workbench.logs.data import read_recorded

FOLDER = Path(__file__).parents[1] / "fixtures/reported"
REPLIES = [
    json.loads(line) for path in sorted(FOLDER.glob("*.jsonl")) for line in path.read_text("utf-8").split("\n") if line
]
FILES = json.loads((FOLDER / "files/expected.json").read_text("utf-8"))


@pytest.mark.parametrize("row", REPLIES, ids=lambda row: row["kind"])
def test_a_reply(write, row):
    path = write("row.jsonl", [{name: row[name] for name in row.keys() - {"kind", "expected_verdict"}}])
    ((case, reply),) = read_recorded(path).rows
    assert decide(case, reply).verdict in row["expected_verdict"]


@pytest.mark.parametrize("name", FILES)
def test_a_file(cli, name):
    cli("import", "s.db", FOLDER / "files" / name)
    cases, expected = cli.json("cases", "s.db"), FILES[name]
    assert len(cases) == len(expected["verdicts"])
    assert all(case["verdict"] in allowed for case, allowed in zip(cases, expected["verdicts"], strict=True))
    assert all(text in cases[0]["prompt"] for text in expected.get("prompt_has", ()))
