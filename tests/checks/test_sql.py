"""SQL is compared by its rows where there is a database, and by its parsed form where there is none."""

import contextlib
import sqlite3

import pytest

from workbench import check
from workbench.checks.attempt import Checking
from workbench.checks.verdict import decide
from workbench.core.records import Case, Reply

SMALL = "SELECT name FROM pets WHERE age < 5"


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "zoo" / "zoo.sqlite"
    path.parent.mkdir()
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("CREATE TABLE pets (name, age)")
        connection.executemany("INSERT INTO pets VALUES (?, ?)", [("Rex", 2), ("Tom", 9), ("Ada", 4), ("Bo", 9)])
    return path


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("```sql\nselect p.name\nfrom PETS as p where p.age < 5;\n```", "pass"),
        ("SELECT name FROM pets WHERE age > 5", "unverified"),
        ("SELECT name FROM pets WHERE 5 > age", "unverified"),
    ],
)
def test_with_no_database_a_difference_is_unverified(reply, verdict):
    assert check(reply, SMALL).verdict == verdict


@pytest.mark.parametrize(
    ("reference", "reply", "verdict"),
    [
        (SMALL, "Use this: SELECT name FROM pets WHERE 5 > age ORDER BY name", "pass"),
        (SMALL, "SELECT name FROM pets WHERE age > 5", "fail"),
        (SMALL, "SELECT nickname FROM pets", "fail"),
        (f"{SMALL} ORDER BY age", f"{SMALL} ORDER BY name", "fail"),
        ("SELECT name FROM pets ORDER BY age DESC LIMIT 1", "SELECT min(name) FROM pets WHERE age = 9", "unverified"),
        ("SELECT name FROM pets WHERE age > 50", "SELECT name FROM pets WHERE age > 60", "unverified"),
        (SMALL, "DELETE FROM pets", "fail"),
    ],
)
def test_rows_decide_and_the_database_is_only_read(database, reference, reply, verdict):
    before = database.read_bytes()
    assert decide(Case("SQL, please.", reference), Reply(reply), Checking(database=str(database))).verdict == verdict
    assert database.read_bytes() == before


@pytest.mark.slow
def test_an_endless_query_is_given_up(database):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"
    found = decide(Case("SQL, please.", SMALL), Reply(endless), Checking(database=str(database)))
    assert found.verdict == "unverified"
    assert "ran for over" in found.reason


def test_a_folder_of_databases_is_read_by_db_id(cli, write, database, tmp_path):
    row = {"question": "Which pets are young?", "query": SMALL, "response": "SELECT name FROM pets WHERE age <= 4"}
    rows = [row | {"db_id": "zoo"}, row | {"question": "And on the farm?", "db_id": "../zoo/zoo"}]
    cli("import", "s.db", write("spider.jsonl", rows), "--database", tmp_path)
    assert [case["verdict"] for case in cli.json("cases", "s.db")] == ["pass", "unverified"]


def test_a_file_that_is_no_database_is_refused(cli, write):
    path = write("rows.jsonl", [{"prompt": "SQL?", "reference": SMALL, "response": SMALL}])
    assert "no SQLite database" in cli("import", "s.db", path, "--database", path, status=2).output
