"""The same cases come out of every format, however the file was saved."""

import csv
import datetime
import gzip
import io
import json
import re
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from workbench.core.errors import WorkbenchError
from workbench.logs import decoding, limits
from workbench.logs.data import Given, read_data
from workbench.logs.formats import read_table

HEADER = ["prompt", "reference", "weight"]
ROWS = [
    ["What is 5 - 5?", "0", "1.5"],
    ['Say "café", twice', "café café", "2"],
    ["Zip code?\nOf Holtsville", "00501", "3"],
]
EXPECTED = [(prompt, reference, {"weight": float(weight)}) for prompt, reference, weight in ROWS]
RECORDS = [dict(zip(HEADER, (*row[:2], float(row[2])), strict=True)) for row in ROWS]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def workbook(*sheets, styles=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for cell, style in (styles or {}).items():
        sheet[cell].number_format = style
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


CSV = delimited([HEADER, *ROWS])


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def contents(path, reading=None):
    return [(case.prompt, case.reference, case.values) for case in read_data(path, reading).cases]


SAVED = {
    "plain.csv": CSV,
    "bom.CSV": CSV.encode("utf-8-sig"),
    "utf16.txt": delimited([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "unmarked.csv": CSV.encode("utf-16-le"),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252") + b"\x1a",
    "old-mac.csv": delimited([HEADER, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
    "semicolons.csv": delimited([HEADER, *ROWS], delimiter=";").replace("1.5", "1,5"),
    "declared.csv": "sep=|\n" + delimited([HEADER, *ROWS], delimiter="|"),
    "spaced.csv": delimited([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace('","', '", "').replace('"\n', '" \n'),
    "titled.csv": "My questions,,\n# Exported: today\n\n" + CSV,
    "header-case.csv": CSV.replace("prompt,reference", " Question ,Expected Answer"),
    "blank-rows.csv": delimited([HEADER, [], ROWS[0], ["", " ", ""], *ROWS[1:], []]),
    "trailing.csv": delimited([*row, ""] for row in [HEADER, *ROWS]),
    "trailing-in-body.csv": delimited([HEADER, *([*row, ""] for row in ROWS)]),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "units.csv": delimited([HEADER, ["", "", "kg"], *ROWS]),
    "total.csv": CSV + "Total,,6.5\n",
    "fenced.csv": f"```csv\n{CSV}```\n",
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": JSONL,
    "no-extension": JSONL,
    "commented.jsonl": f"// cases\n\n{JSONL}\n",
    "fenced.jsonl": f"```json\n{JSONL}```",
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"canary": "x", "examples": RECORDS}),
    "by-id.json": json.dumps(dict(enumerate(RECORDS))),
    "columns.json": json.dumps({name: [record[name] for record in RECORDS] for name in HEADER}),
    "pandas.json": json.dumps({name: dict(enumerate(record[name] for record in RECORDS)) for name in HEADER}),
    "split.json": json.dumps({"columns": HEADER, "data": [list(record.values()) for record in RECORDS]}),
    "book.xlsx": workbook([HEADER, *ROWS]),
    "later-sheet.xlsx": workbook([["Read me"]], [["Title"], [], *([None, *row] for row in [HEADER, *ROWS])]),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_cases(save, name):
    assert contents(save(name, SAVED[name])) == EXPECTED


def test_parquet(tmp_path):
    pyarrow = pytest.importorskip("pyarrow")
    pytest.importorskip("pyarrow.parquet").write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert contents(tmp_path / "a.parquet") == EXPECTED


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("windows.csv", "Read as cp1252"),
        ("total.csv", "Row 6 is a total"),
        ("units.csv", "Left out 1 row"),
        ("semicolons.csv", "decimal commas"),
        ("later-sheet.xlsx", "Of its 2 sheets, only 'Sheet1'"),
        ("header-case.csv", "prompt = 'Question'; reference = 'Expected Answer'; metadata: weight"),
    ],
)
def test_the_summary_owns_up_to_each_guess(save, name, note):
    assert note in read_data(save(name, SAVED[name])).summary


def test_the_user_can_name_the_encoding(save):
    path = save("a.csv", "prompt\nΓειά\n".encode("cp1253"))
    assert contents(path, Given(encoding="cp1253")) == [("Γειά", None, {})]


def test_plain_text_loses_its_fence_and_odd_line_ends(save):
    assert decoding.read_text(save("a.toml", "```toml\ra = 1\r\nb = 2\r```\r")) == "\na = 1\nb = 2\n"


def test_excel_cells_read_as_they_are_shown(save):
    values = [501, 0.25, datetime.date(2024, 3, 1), False, 0, 0.1 + 0.2, 10**15]
    rows = [["prompt", "reference"], *([f"Question {index}", value] for index, value in enumerate(values))]
    path = save("a.xlsx", workbook(rows, styles={"B2": "00000", "B3": "0%"}))
    assert [row[1] for row in contents(path)] == ["00501", "25%", "2024-03-01", False, "0", "0.3", str(10**15)]


def test_an_error_in_a_metadata_cell_is_only_text(save):
    assert contents(save("a.xlsx", workbook([HEADER, ["Q", 1, "#DIV/0!"]]))) == [("Q", "1", {"weight": "#DIV/0!"})]


def test_a_tsv_need_not_quote_and_nor_need_a_single_column(save):
    assert contents(save("a.tsv", 'prompt\tanswer\n"Hi" means?\thello\n')) == [('"Hi" means?', "hello", {})]
    assert contents(save("a.csv", "prompt\nAdd 1, 2 and 3\n")) == [("Add 1, 2 and 3", None, {})]


def test_cells_that_export_guarded_read_back(save):
    path = save("a.csv", "prompt,reference,delta\n'=1+1,'-5,'-2\n''@home,'tis,1\n")
    assert contents(path) == [("=1+1", "-5", {"delta": -2}), ("'@home", "'tis", {"delta": 1})]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("statement,label\nSnow is white.,1\n", [{"statement": "Snow is white.", "label": "1"}]),
        ("Results\n\nmodel,q1,q2\nm,1,0\n", [{"model": "m", "q1": "1", "q2": "0"}]),
        ("model;q1;q2\nm;0,5;0,25\n", [{"model": "m", "q1": "0,5", "q2": "0,25"}]),
        (",q1,q2\nm,1,0\n", [{"column 1": "m", "q1": "1", "q2": "0"}]),
        ("Frage,Art\nWarum,text\n", [{"Frage": "Warum", "Art": "text"}]),
        ("note,note\na,b\n", [{"note": "a", "note 2": "b"}]),
    ],
)
def test_a_table_needs_no_prompt(save, text, rows):
    table = read_table(save("a.csv", text))
    assert [row for _, row in table.rows] == rows
    assert table.names == list(rows[0])


@pytest.mark.slow
def test_a_very_wide_score_table(save):
    names = ["model", *(f"id{index}" for index in range(30_000))]
    table = read_table(save("a.csv", delimited([names, *([model, *"01" * 15_000] for model in "mn")], delimiter=";")))
    assert (table.names, table.column("id29999")) == (names, ["1", "1"])


BROKEN = {
    "open-quote.csv": ('prompt,answer\nA,1\n"B,2\nC,3\n', "row 3: a quotation mark is never closed"),
    "extra-cell.csv": ('prompt,answer\n"A\nA",1\nB, or C,2\n', "row 4: it has 3 cells, but the header has 2"),
    "shifted.csv": ("prompt,answer,note\nA,1,\nB, or C,2,\n", "row 3: it has 4 cells"),
    "twice.csv": ("prompt,answer,answer\nA,1,2\n", "two columns named 'answer'"),
    "no-prompt.csv": ("prompt,answer\nA,1\n,2\n", "row 3: the prompt ('prompt') is blank"),
    "unknown.csv": ("x,y\n1,2\n", "--prompt-column"),
    "header-only.csv": ("prompt,answer\n", "has no rows"),
    "empty.jsonl": ("", "has no rows"),
    "error.csv": ("prompt,answer\nA,#REF!\n", "row 2: the reference is the spreadsheet error #REF!"),
    "cut.jsonl": ('{"prompt": "A"}\n\n{"prompt": "B', "row 3: not valid JSON"),
    "comma.jsonl": ('{"prompt": "A",}\n', "row 1: not valid JSON (a comma before the closing bracket"),
    "deep.json": ("[" * 100_000, "row 1: a value is too deep"),
    "strings.json": ('[{"prompt": "A"}, "B"]', "row 2: not a JSON object"),
    "cut-character.csv": ("prompt\nÉté à Évian\ndéjà".encode()[:-1], "line 3: this is not utf-8"),
    "binary.csv": (bytes(range(256)), "line 2: this is not UTF-8"),
    "cut.csv.gz": (gzip.compress(CSV.encode())[:-12], "Cannot read"),
    "cut.xlsx": (workbook([HEADER])[:500], "not a readable .xlsx"),
    "formula.xlsx": (workbook([HEADER, ["A", "=1+1"]]), "cell B2: it holds a formula with no saved value"),
    "old.xls": (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
    "long.csv": ("prompt\nA\n" + "x" * 2_000_001, "row 3: its prompt is over 2,000,000 characters"),
    "long.jsonl": (JSONL + json.dumps({"prompt": "x" * 2_000_001}), "row 4: its prompt is over 2,000,000 characters"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_refusal_names_the_file_the_row_and_the_cause(save, name):
    content, message = BROKEN[name]
    with pytest.raises(WorkbenchError, match=re.escape(message)) as refusal:
        read_data(save(name, content))
    assert name in refusal.value.cause
    assert refusal.value.remedy


def test_the_size_limit_holds_once_unpacked(save, monkeypatch):
    monkeypatch.setattr(limits, "LARGEST_FILE", 2**20)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", b" " * 2**21)
    for name, content in {"a.csv.gz": gzip.compress(b" " * 2**21), "a.xlsx": packed.getvalue()}.items():
        with pytest.raises(WorkbenchError, match="over 1 MB"):
            read_data(save(name, content))


@pytest.mark.parametrize(("name", "text"), [("a.csv", "prompt\n" + "A\n" * 50 + '"'), ("a.jsonl", JSONL * 9 + "{")])
def test_reading_stops_at_the_row_limit_before_the_broken_end(save, monkeypatch, name, text):
    monkeypatch.setattr(limits, "MOST_ROWS", 10)
    with pytest.raises(WorkbenchError, match="over 10 rows"):
        read_data(save(name, text))


one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
texts = st.text(" ,;|\t\n\"'[]{}#=-1aé日🙂", max_size=12).map("x{}y".format)
tables = st.lists(st.tuples(texts, texts.filter(lambda text: "####" not in text)), min_size=1, max_size=6)


@pytest.mark.slow
@one_folder
@given(tables, st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.booleans())
def test_delimited_text_round_trips(save, rows, delimiter, encoding, quote_all):
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    text = delimited([HEADER[:2], *rows], delimiter=delimiter, quoting=quoting, lineterminator="\r\n")
    assert [(case.prompt, case.reference) for case, _ in read_data(save("a.csv", text.encode(encoding))).rows] == rows


@pytest.mark.slow
@one_folder
@given(st.lists(st.tuples(texts, st.integers() | st.booleans() | st.lists(texts, min_size=1)), min_size=1))
def test_json_lines_round_trip(save, rows):
    text = "\n".join(json.dumps({"prompt": prompt, "reference": reference}) for prompt, reference in rows)
    assert [(case.prompt, case.reference) for case, _ in read_data(save("a.jsonl", text)).rows] == rows


@one_folder
@given(st.sampled_from(["plain.csv", "lines.jsonl", "pandas.json", "book.xlsx"]), st.integers(0), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(save, name, place, junk):
    content = save(name, SAVED[name]).read_bytes()
    place %= len(content)
    try:
        read_data(save(name, content[:place] + junk + content[place + 2 :]))
    except WorkbenchError as refusal:
        assert name in refusal.cause
