"""References are corrected in place, and the data set is written again as it came."""

import json
from pathlib import Path

import pytest

from tests.groups.logs import answered, question


def verdicts(cli, session):
    return "".join(case["verdict"][0] for case in cli.json("cases", session))


def ids(cli, session):
    return [case["id"] for case in cli.json("cases", session)]


def test_a_correction_keeps_the_id_buys_nothing_and_can_be_undone(cli, server, data):
    cli("baseline", "s.db", server.flags(), "--data", data)
    before, calls = cli.json("cases", "s.db"), len(server.calls)
    cli("correct", "s.db", "--case", before[-1]["id"][:8], "--reference", "10")
    cli("correct", "s.db", "--case", before[-2]["id"], "--drop")
    cli("baseline", "s.db", "--data", data)
    after = cli.json("cases", "s.db")
    assert len(after) == 39 and (after[-1]["id"], after[-1]["verdict"]) == (before[-1]["id"], "pass")
    assert len(server.calls) == calls

    assert "Dropped" in cli("correct", "s.db", "--undo").stdout and "Changed" in cli("correct", "s.db", "--undo").stdout
    assert cli.json("cases", "s.db") == before and cli("correct", "s.db", "--history").stdout.count("(undone)") == 2


def test_a_correction_outlasts_a_recheck_and_a_second_import(cli, imported):
    session = imported("s", [row | {"score": int(row["response"] == "7")} for row in answered("ppfpf")])
    cli("correct", session, "--case", ids(cli, session)[2], "--reference", 9)
    cli("correct", session, "--case", ids(cli, session)[4], "--drop")
    cli("recheck", session)
    cli("import", session, "s.jsonl")
    assert verdicts(cli, session) == "pppp"


def test_corrections_are_carried_and_a_diff_warns_until_they_are(cli, imported):
    first, second = imported("a", answered("pffp")), imported("b", answered("pfpf"))
    cli("correct", first, "--case", ids(cli, first)[1], "--reference", 9)
    assert "Corrections give 1 case different references" in cli("diff", first, second).stderr
    assert "took 1 decision" in cli("correct", first, second).stdout
    assert verdicts(cli, second) == "pppf" and "Corrections" not in cli("diff", first, second).stderr
    assert "took 0 decisions" in cli("correct", first, second).stdout


def test_an_accepted_proposal_leaves_the_queue(cli, sat):
    first, *_ = sessions = sat(a=1, b=0.9, c=0.9)
    suspect, *rest = cli.json("audit", sessions)
    failed = cli.json("status", first)["failed"]
    cli("correct", first, "--case", suspect["id"], "--accept")
    cli("correct", first, "--case", rest[0]["id"], "--keep")
    assert cli.json("status", first)["failed"] == failed - 1
    assert not {suspect["id"], rest[0]["id"]} & {each["id"] for each in cli.json("audit", sessions)}
    assert (
        "none of the case's options"
        in cli("correct", first, "--case", rest[1]["id"], "--reference", "Z", status=2).stderr
    )


def corrected(cli, name):
    """Gives the second case the reference 9, drops the third, and exports the file."""
    cli("import", "s.db", name)
    _, second, third, *_ = ids(cli, "s.db")
    cli("correct", "s.db", "--case", second, "--reference", 9)
    cli("correct", "s.db", "--case", third, "--drop")
    cli("export", "s.db", "--corrected", "-o", written := Path(f"new-{name}"))
    cli("import", "s.db", name)
    cli("import", "new.db", written)
    assert verdicts(cli, "new.db") == verdicts(cli, "s.db") == "ppf"
    return written


def test_a_csv_keeps_its_title_separator_and_line_ends(cli):
    rows = [f'"{row["prompt"]}";7;{row["response"]};kept' for row in answered("pfff")]
    Path("log.csv").write_bytes(
        "\r\n".join(head := ["Run of May", "", "Question;Gold;Output;Note", *rows, ""]).encode()
    )
    head[4:6] = [rows[1].replace('"', "").replace(";7;", ";9;")]
    assert corrected(cli, "log.csv").read_bytes() == "\r\n".join(head).encode()


@pytest.mark.parametrize("is_nested", [False, True])
def test_json_keeps_its_nesting_and_types(cli, write, is_nested):
    rows = [{"input": e["prompt"], "expected": {"answer": 7}, "output": e["response"]} for e in answered("pfff")]
    name = write("log.json", json.dumps({"run": 1, "rows": rows})) if is_nested else write("log.jsonl", rows)
    text = corrected(cli, name.name).read_text()
    wanted = [rows[0], rows[1] | {"expected": {"answer": 9}}, rows[3]]
    assert (
        json.loads(text) == {"run": 1, "rows": wanted} if is_nested else [*map(json.loads, text.splitlines())] == wanted
    )


def test_a_workbook_keeps_its_other_sheets(cli):
    from openpyxl import Workbook, load_workbook

    book = Workbook()
    for row in [("prompt", "reference", "response"), *(tuple(each.values()) for each in answered("pfff"))]:
        book.active.append(row)
    book.create_sheet("notes")["A1"] = "kept"
    book.save("log.xlsx")
    written = load_workbook(corrected(cli, "log.xlsx"))
    assert [row[1] for row in written.active.values] == ["reference", 7, 9, 7] and written["notes"][
        "A1"
    ].value == "kept"


def test_parquet_keeps_its_schema(cli):
    import pyarrow
    from pyarrow.parquet import read_table, write_table

    write_table(table := pyarrow.Table.from_pylist(answered("pfff")), "log.parquet")
    written = read_table(corrected(cli, "log.parquet"))
    assert written.schema == table.schema and written["reference"].to_pylist() == [7, 9, 7]


def test_an_options_number_stays_a_number_in_every_models_row(cli, write):
    rows = [
        {"question": f"Pick {n}", "choices": ["red", "green", "blue"], "answer": n % 3, "model": m, "response": "B"}
        for m in "ab"
        for n in range(6)
    ]
    cli("import", "runs", write("all.jsonl", rows), "--each")
    cli("correct", "runs/a.db", "--case", ids(cli, "runs/a.db")[0], "--reference", "green")
    cli("export", "runs/a.db", "--corrected", "-o", "new.jsonl")
    assert [json.loads(line)["answer"] for line in Path("new.jsonl").read_text().splitlines()] == [1, 1, 2, 0, 1, 2] * 2


@pytest.mark.slow
@pytest.mark.usefixtures("spelling_for_topics")
def test_a_corrected_reference_carries_its_row_out_of_a_mode_of_the_old_one(cli, imported):
    teams = "billing", "shipping", "returns", "account"
    rows = [
        {"prompt": question(at), "reference": teams[at % 4], "response": teams[at % 4 or 1 + at % 3]}
        for at in range(120)
    ]
    session = imported("s", rows)
    assert cli.json("modes", session)[0]["inside"]["total"] == 30
    cli("correct", session, "--case", ids(cli, session)[0], "--reference", "shipping")
    assert cli.json("modes", session)[0]["inside"]["total"] == 29
