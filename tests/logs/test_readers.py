"""The table of readers decides how every file is read."""

import json
import struct
import zipfile
from pathlib import Path

import pytest
import zstandard

from workbench.logs import decoding, formats
from workbench.logs.data import read_data, read_recorded
from workbench.logs.formats.reader import DataFile, Reader, RowTable

LOGS = Path(__file__).parents[1] / "fixtures" / "logs"


def reader_of(path):
    return next(each.name for each in formats.READERS if each.recognises(DataFile(path)))


@pytest.mark.parametrize(
    ("pattern", "name"),
    [("*.eval", "Inspect"), ("inspect.json*", "Inspect"), ("promptfoo*", "promptfoo"), ("lm-eval/*", "lm-eval")],
)
def test_a_log_is_known_before_the_format_that_holds_it(pattern, name):
    assert {reader_of(path) for path in LOGS.glob(pattern)} == {name}


@pytest.mark.parametrize(
    ("file", "content", "name"),
    [
        ("a.csv", "PAR1", "Parquet"),
        ("a.csv", "PK\x03\x04", "Excel"),
        ("a.txt", '[{"prompt": "Q"}]', "JSON"),
        ("a.json", '{"results": [{"prompt": "Q"}]}', "JSON"),
        ("a.csv", "[id],prompt", "delimited text"),
        ("a.txt", "prompt", "delimited text"),
    ],
)
def test_a_file_is_known_by_its_start_and_its_name(write, file, content, name):
    assert reader_of(write(file, content)) == name


def test_one_record_adds_a_format_or_a_log(write, monkeypatch, tmp_path):
    def read(file):
        return RowTable.of(({"prompt": line, "response": "4"} for line in file.text.splitlines()), model="m")

    plain = Reader("lines", lambda file: file.suffix == ".lines", read)
    log = Reader("Mine", lambda file: file.suffix == ".mine", read, is_log=True, in_folder="*.mine")
    monkeypatch.setattr(formats, "READERS", (plain, log, *formats.READERS))
    assert [case.prompt for case in read_data(write("a.lines", "A, B\nC")).cases] == ["A, B", "C"]
    write("a.mine", "2 + 2?")
    recorded = read_recorded(tmp_path)
    assert (recorded.model, recorded.rows[0][1].text) == ("m", "4")
    assert "A log of Mine." in recorded.summary


def test_a_file_is_decoded_once_however_many_readers_look(write, monkeypatch):
    calls, decode = [], decoding.decode
    monkeypatch.setattr(decoding, "decode", lambda *arguments: calls.append(1) or decode(*arguments))
    read_recorded(write("a.jsonl", [{"prompt": "Q", "response": "A"}]))
    assert len(calls) == 1


def test_an_inspect_member_may_span_several_zstandard_frames(tmp_path):
    """Inspect starts a new frame every 200 MiB."""
    log = json.dumps({"id": 1, "input": "Q", "output": {"completion": "A"}}).encode()
    with zipfile.ZipFile(tmp_path / "a.eval", "w") as archive:
        archive.writestr("header.json", '{"eval": {"model": "m"}}')
        archive.writestr("samples/1.json", zstandard.compress(log[:9]) + zstandard.compress(log[9:]))
    data = bytearray((tmp_path / "a.eval").read_bytes())
    struct.pack_into("<H", data, data.rindex(b"PK\x01\x02") + 10, 93)  # the last member's compression method
    (tmp_path / "a.eval").write_bytes(data)
    assert read_recorded(tmp_path / "a.eval").rows[0][1].text == "A"
