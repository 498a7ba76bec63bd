"""No command overwrites a session's source, or lets more people read what it held."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest

from workbench.core.machine import home
from workbench.store.file import Store

ROWS = [{"prompt": f"What is {at} + 1?", "reference": at + 1, "response": str(at + at % 2)} for at in range(6)]


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.mark.parametrize("name", ["log.jsonl", "./link.jsonl", "hard.jsonl"])
@pytest.mark.parametrize("session", ["s.db", "other.db"])
def test_a_log_is_not_overwritten_under_any_name_from_any_session(cli, write, name, session):
    before = write("log.jsonl", ROWS).read_bytes()
    Path("link.jsonl").symlink_to("log.jsonl")
    Path("hard.jsonl").hardlink_to("log.jsonl")
    cli("import", "s.db", "log.jsonl")
    cli("import", "other.db", write("more.jsonl", ROWS))
    assert "never overwritten" in cli("export", session, "-o", name, "--filter", "verdict:fail", status=2).stderr
    assert Path("log.jsonl").read_bytes() == before
    for _ in range(2):
        cli("export", session, "-o", "out.jsonl")


def test_every_input_of_a_session_is_kept_on_another_machine_too(cli, write, server):
    write("system.md", "Be brief.")
    cli("baseline", "s.db", server.flags(), "--system", "@system.md", "--data", write("set.test.jsonl", ROWS))
    shutil.rmtree(home.state_folder())
    cli("report", "s.db", "-o", "system.md", status=2)
    cli("export", "s.db", "-o", "set.jsonl", "--test-share", 0.5, status=2)
    assert Path("system.md").read_text() == "Be brief." and not Path("set.jsonl").exists()


@pytest.mark.parametrize(("given", "wanted"), [(0o600, 0o600), (0o640, 0o640), (0o444, 0o644)])
def test_what_is_made_from_a_file_is_as_private(cli, write, server, given, wanted):
    write("log.jsonl", ROWS).chmod(given)
    cli("import", "s.db", "log.jsonl", "--save-mapping", "m.toml")
    cli("replay", "s.db", "next.db", server.flags())
    for command in (
        "export s.db -o o.db",
        "export s.db -o o.csv",
        "report s.db -o o.html",
        "diff s.db next.db -o o.md",
    ):
        cli(command.split())
    assert {
        name: mode(name) for name in ("s.db", "m.toml", "next.db", "o.db", "o.csv", "o.html", "o.md")
    } == dict.fromkeys(("s.db", "m.toml", "next.db", "o.db", "o.csv", "o.html", "o.md"), wanted)


def test_a_private_log_makes_a_session_private_and_a_private_output_stays_so(cli, write):
    cli("import", "s.db", write("open.jsonl", ROWS[:3]))
    write("o.csv", "").chmod(0o600)
    cli("export", "s.db", "-o", "o.csv")
    write("secret.jsonl", ROWS[3:]).chmod(0o600)
    with Store.open(Path("s.db")) as watching:
        watching.value("SELECT count(*) FROM cases")
        cli("import", "s.db", "secret.jsonl")
        assert {mode(each) for each in ("o.csv", "s.db", "s.db-wal")} == {0o600}


@pytest.mark.parametrize("name", ["o.jsonl", "o.csv", "o.db", "o.md"])
def test_redaction_reads_through_escapes_and_into_names(cli, write, name):
    inner = json.dumps({"who": "José Quillon", "note": "ssn:\n123-45-6789"})
    tool = {"name": "f", "parameters": {"type": "object", "properties": {"quillon": {"type": "string"}}}}
    row = {"prompt": f"Read {inner}", "reference": 1, "response": json.dumps({"held": inner}), "tools": [tool]}
    cli("import", "s.db", write("log.jsonl", [row | {"metadata": {"owners": {"José Quillon": {"quillon": 1}}}}]))
    patterns = [
        word for each in ("José Quillon", "quillon", r"\b\d{3}-\d\d-\d{4}\b", "Nobody") for word in ("--redact", each)
    ]
    said = cli("report" if name == "o.md" else "export", "s.db", "-o", name, patterns).stderr
    assert not any(each in Path(name).read_bytes().lower() for each in (b"quillon", b"6789"))
    assert said.count("matched nothing") == 1 and "'Nobody' matched nothing" in said


def test_a_redacted_copy_is_neither_asked_nor_checked_again(cli, server, data):
    cli("baseline", "s.db", server.flags(), "--data", data, "--limit", 5)
    cli("export", "s.db", "-o", "copy.db", "--redact", "29")
    for command in ("recheck copy.db", "replay copy.db next.db", "probe copy.db --budget 9"):
        assert "is redacted" in cli(command.split(), status=2).stderr
    assert len(server.calls) == 5
