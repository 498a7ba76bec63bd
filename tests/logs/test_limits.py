"""Small files that unpack into too much are refused before they take the memory, and odd but honest ones load."""

import gzip
import json
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pyarrow
import pytest
from openpyxl import Workbook
from openpyxl.styles import Font
from pyarrow import parquet

from workbench.core.errors import WorkbenchError
from workbench.logs import limits
from workbench.logs.data import read_data

ROW = {"prompt": "What is 1 + 1?", "reference": 2, "response": "2"}


@pytest.mark.parametrize("shape", ["column", "list", "struct"])
def test_parquet_is_measured_with_its_repeated_values_written_out(tmp_path, monkeypatch, shape):
    long = "x" * 50_000
    value = {"column": long, "list": [long], "struct": {"content": long}}[shape]
    parquet.write_table(pyarrow.table({"prompt": ["Why?"] * 100, "notes": [value] * 100}), tmp_path / "a.parquet")
    assert len(read_data(tmp_path / "a.parquet").rows) == 100
    monkeypatch.setattr(limits, "LARGEST_FILE", 2**20)
    with pytest.raises(WorkbenchError, match="holds over 1 MB"):
        read_data(tmp_path / "a.parquet")


@pytest.mark.parametrize(("name", "piece"), [("a.json.gz", "{},"), ("a.json.gz", "0,"), ("a.csv.gz", ";")])
def test_text_with_too_many_values_is_refused_unparsed(tmp_path, monkeypatch, name, piece):
    monkeypatch.setattr(limits, "MOST_VALUES", 1_000)
    (tmp_path / name).write_bytes(gzip.compress(f"[{piece * 2_000}".encode()))
    with pytest.raises(WorkbenchError, match="over 1,000 values"):
        read_data(tmp_path / name)


@pytest.mark.parametrize("row", [1, 2, 300])
def test_a_formatted_empty_cell_in_the_last_column_changes_nothing(tmp_path, row):
    book = Workbook()
    for cells in [("prompt", "reference"), *((f"What is {n} + 1?", n + 1) for n in range(300))]:
        book.active.append(cells)
    book.save(tmp_path / "plain.xlsx")
    book.active[f"XFD{row}"].font = Font(bold=True)
    book.save(tmp_path / "wide.xlsx")
    plain, wide = ([(c.id, c.values) for c in read_data(tmp_path / f"{n}.xlsx").cases] for n in ("plain", "wide"))
    assert wide == plain


@pytest.mark.parametrize("ends", ["min = -1e308, max = 1e308", f"min = 1, max = {'9' * 400}"])
def test_a_range_beyond_arithmetic_is_refused(cli, server, tmp_path, ends):
    family = f'[[family]]\nname = "huge"\nprompt = "What is {{a}} + 1?"\nanswer = "a + 1"\nparams.a = {{ {ends} }}\n'
    (tmp_path / "huge.toml").write_text(family)
    done = cli("baseline", "s.db", server.flags(), "--family", "huge.toml", status=2)
    assert "a range must lie between" in done.output


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_an_export_of_a_very_long_reply_loads_again(cli, write, name):
    cli("import", "a.db", write("log.jsonl", [ROW | {"response": "word " * 600_000 + "2"}]))
    cli("export", "a.db", "-o", name)
    cli("import", "b.db", name)
    assert cli.json("cases", "b.db")[0]["response"] == cli.json("cases", "a.db")[0]["response"]


@pytest.mark.slow
@pytest.mark.parametrize("words", ["export -o out.jsonl", "export -o out.db", "report -o out.html"])
def test_a_file_that_cannot_be_written_is_named_and_leaves_nothing(cli, write, tmp_path, words):
    cli("import", "s.db", write("log.jsonl", [ROW | {"prompt": f"Say 2. {n}", "kind": "k" * 2_000} for n in range(40)]))
    cli("modes", "s.db")
    command, *rest = words.split()
    with closing(sqlite3.connect("s.db")) as held:  # keeps the session's own sidecars, which need room too
        held.execute("SELECT * FROM runs").fetchall()
        before = set(tmp_path.iterdir())
        done = subprocess.run(
            [sys.executable, "-B", "-m", "workbench", command, "s.db", *rest], capture_output=True, text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000, 2_000)),
        )  # fmt: skip
        assert f"Cannot write {rest[-1]}" in done.stderr and set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("damage", ["page", "table"])
def test_a_damaged_session_is_left_as_it_is(cli, write, damage):
    cli("import", "s.db", write("log.jsonl", [ROW]))
    with closing(sqlite3.connect("s.db")) as file:
        ((page,),) = file.execute("SELECT rootpage FROM sqlite_master WHERE name = 'remedies'")
        if damage == "table":
            file.execute("DROP TABLE remedies")
    if damage == "page":
        with Path("s.db").open("r+b") as raw:
            raw.seek((page - 1) * 4_096)
            raw.write(b"\xff" * 4_096)
    before = Path("s.db").read_bytes()
    Path("more.jsonl").write_text(json.dumps(ROW | {"prompt": "What is 0 + 2?"}))
    assert "s.db is damaged" in cli("import", "s.db", "more.jsonl", status=2).output
    assert Path("s.db").read_bytes() == before
