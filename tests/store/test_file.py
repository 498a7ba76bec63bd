import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.server import flawless
from workbench.core.errors import WorkbenchError
from workbench.store import migrations, tables
from workbench.store.disk import connections, locks
from workbench.store.file import Store
from workbench.store.slots import Setting

COUNT = Setting("count", int, blank="0")


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def filled(cli, path, server, data):
    cli("baseline", path, server.flags(), "--data", data)
    return path


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("prompt,reference\n" * 50), "is not a workbench session"),
        (lambda path: sql(path, "PRAGMA application_id = 0"), "is not a workbench session"),
        (lambda path: sql(path, "PRAGMA user_version = 999"), "newer release"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"x")), "is damaged"),
        (lambda path: sql(path, "DROP TABLE settings"), "is damaged"),
        (lambda path: sql(path, "INSERT INTO settings VALUES ('target', CAST(x'ff' AS TEXT))"), "is damaged"),
    ],
    ids=["text", "another database", "newer", "cut short", "overwritten", "table dropped", "not utf-8"],
)
def test_a_file_that_cannot_be_used_is_explained_and_left_alone(cli, path, server, data, spoil, message):
    spoil(path)
    before = path.read_bytes()
    assert message in cli("status", path, status=2).stderr
    assert message in cli("baseline", path, server.flags(), "--data", data, status=2).stderr
    assert path.read_bytes() == before
    assert not server.calls


def test_reading_changes_no_byte_and_leaves_nothing_behind(cli, filled):
    def folder():
        return {each.name: each.read_bytes() for each in filled.parent.iterdir()}

    before = folder()
    Store.open(filled).close()
    for command in ("status", "cases", "resume", "pause", "trust"):
        cli(command, filled)
    assert folder() == before


def test_a_plain_copy_is_whole_and_readable_in_sqlite(cli, path, server, data, tmp_path):
    with Store.open(path):
        cli("baseline", path, server.flags(), "--data", data)
        copy = shutil.copy(path, tmp_path / "copy.db")
    assert sql(copy, "SELECT verdict, count(*) FROM results GROUP BY 1") == [("fail", 10), ("pass", 30)]
    assert sql(copy, "PRAGMA application_id") == [(0x57424E43,)]


@pytest.mark.parametrize("what", ["file", "folder"])
def test_a_read_only_session_can_be_read_but_not_run(cli, filled, data, what):
    locked = filled if what == "file" else filled.parent
    before = filled.read_bytes(), sorted(filled.parent.iterdir())
    locked.chmod(0o555)
    assert cli.json("status", filled)["failed"] == 10
    assert "is read-only" in cli("baseline", filled, "--data", data, status=2).stderr
    with Store.open(filled).scratch() as scratch:
        COUNT.put(scratch, 1)
        assert COUNT.get(scratch) == 1
    assert (filled.read_bytes(), sorted(filled.parent.iterdir())) == before
    locked.chmod(0o755)


@pytest.mark.parametrize("has_left", [False, True])
def test_a_reader_without_the_right_to_write_sees_all_that_the_owner_writes(path, monkeypatch, has_left):
    with monkeypatch.context() as patch:
        patch.setattr(connections, "may_write", lambda path: False)
        reader = Store.open(path)
    count, before = "SELECT count(*) FROM tags_of_a_test", reader.revision
    with reader, Store.open(path) as owner:
        owner.change("CREATE TABLE tags_of_a_test (x)")
        tables.insert_many(owner, "tags_of_a_test", [{"x": "x" * 200}] * 5_050)
        if has_left:
            owner.close()
        assert reader.value(count) == reader.in_memory_copy().value(count) == 5_050 and reader.revision != before


def test_a_full_disk_pauses_and_keeps_what_was_stored(cli, path, serve, data, monkeypatch):
    server = serve(lambda call: "Let me see. " * 250 + flawless(call))
    room, connect = sql(path, "PRAGMA page_count")[0][0] + 15, sqlite3.connect

    def cramped(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute(f"PRAGMA max_page_count = {room}")
        return connection

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", cramped)
        result = cli("baseline", path, server.flags(), "--data", data, "--concurrency", 2, status=3)
    assert "the disk is full" in result.stderr
    kept, asked = cli.json("status", path)["passed"], len(server.calls)
    assert 0 < kept < 40
    cli("resume", path)
    assert cli.json("status", path)["passed"] == 40
    assert len(server.calls) - asked == 40 - kept


@pytest.mark.parametrize("created_there", [True, False])
def test_a_network_file_system_gets_a_plain_journal(cli, path, server, data, monkeypatch, created_there):
    assert sql(path, "PRAGMA journal_mode") == [("wal",)]
    if created_there:
        path.unlink()
    monkeypatch.setattr(locks, "on_network", lambda path: True)
    assert "network file system" in cli("baseline", path, server.flags(), "--data", data, "--limit", 2).stderr
    assert sql(path, "PRAGMA journal_mode") == [("delete",)]


def test_a_failed_transaction_leaves_nothing(path):
    with Store.open(path) as store:
        with pytest.raises(KeyError), store.writing():
            COUNT.put(store, 1)
            raise KeyError
        assert COUNT.get(store) == 0


def test_writers_take_turns(path):
    def count(_):
        with Store.open(path) as store:
            for _ in range(50):
                with store.writing():
                    COUNT.put(store, COUNT.get(store) + 1)

    with Store.open(path) as watcher, ThreadPoolExecutor(4) as threads:
        before = watcher.revision
        list(threads.map(count, range(4)))
        assert COUNT.get(watcher) == 200
        assert watcher.revision != before


@pytest.mark.parametrize("name", ["what? #1 100%.db", "日本語.db"])
def test_any_name_will_do(tmp_path, name):
    Store.create(tmp_path / name).close()
    assert [each.name for each in tmp_path.iterdir()] == [name]


@pytest.fixture
def next_release(write, monkeypatch):
    """Adds a step to the format, and gives the new format's number."""

    def release(script):
        monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, migrations.script(write("900_next.sql", script))])
        return len(migrations.STEPS)

    return release


def test_an_older_session_is_migrated_once_and_keeps_its_rows(filled, next_release):
    version = next_release("ALTER TABLE cases ADD COLUMN note TEXT DEFAULT 'a;b';\nCREATE TABLE more (x);\n")
    for _ in range(2):
        with Store.open(filled) as store:
            COUNT.put(store, 1)
    assert sql(filled, "SELECT note, count(*) FROM cases") == [("a;b", 40)]
    assert sql(filled, "PRAGMA user_version") == [(version,)]


@pytest.mark.parametrize("read_only", [True, False])
def test_an_older_session_that_is_only_read_is_migrated_in_memory(path, next_release, read_only):
    before = path.read_bytes()
    next_release("CREATE TABLE more (x);\n")
    with Store.open(path, read_only) as store:
        assert store.value("SELECT count(*) FROM more") == 0
        assert store.read_only == read_only
    assert path.read_bytes() == before


def test_a_reader_of_an_older_session_sees_what_is_written_after_its_migration(path, next_release):
    next_release("CREATE TABLE more (x);\n")
    with Store.open(path, read_only=True) as reader, Store.open(path) as writer:
        before = reader.revision
        COUNT.put(writer, 1)
        assert reader.revision != before and COUNT.get(reader) == 1


def test_a_migration_that_fails_changes_nothing(path, next_release):
    version = next_release("CREATE TABLE more (x);\nDROP TABLE absent;\n")
    with pytest.raises(WorkbenchError, match="absent"):
        Store.open(path)
    assert sql(path, "SELECT name FROM sqlite_master WHERE name = 'more'") == []
    assert sql(path, "PRAGMA user_version") == [(version - 1,)]


def test_a_file_that_a_newer_release_has_migrated_meanwhile_is_left_as_it_is(path, next_release):
    version = next_release("CREATE TABLE more (x);\n")
    with Store.open(path) as store:
        sql(path, "CREATE TABLE more (x)")
        sql(path, f"PRAGMA user_version = {version + 1}")
        with pytest.raises(WorkbenchError, match="newer release"):
            COUNT.put(store, 1)
    assert sql(path, "PRAGMA user_version") == [(version + 1,)]
