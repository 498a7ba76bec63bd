"""Bytes become the text that was saved, and the user is told whenever it was not UTF-8."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.core.errors import WorkbenchError
from workbench.logs.data import Given, read_data, read_recorded
from workbench.logs.decoding import decode

ASCII = "prompt,reference\n" + "".join(f"What is {n} plus {7 * n}?,{8 * n}\n" for n in range(12_000))
FRENCH = "Où se trouve le musée du Louvre ?,à Paris\n"
ROWS = {
    **dict.fromkeys(("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman"), FRENCH),
    **dict.fromkeys(("cp1251", "koi8-r", "cp866"), "Какая столица у России?,Москва\n"),
    **dict.fromkeys(("shift_jis", "euc_jp"), "日本の首都はどこですか？,東京\n"),
    "cp1250": "Jaka jest najdłuższa rzeka w Polsce?,Wisła\n",
    "gbk": "中国的首都是哪里？,北京\n",
    "big5": "台灣最高的山是哪一座？,玉山\n",
    "cp949": "한국의 수도는 어디입니까?,서울\n",
}


@pytest.mark.parametrize("rows", [1, 300])
@pytest.mark.parametrize("encoding", ROWS)
def test_another_encoding_is_read_and_named(encoding, rows):
    text = "prompt,reference\n" + ROWS[encoding] * rows
    decoded, name = decode(text.encode(encoding), "a.csv")
    assert decoded == text
    assert text.encode(encoding).decode(name) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("ending", ["", "é", "日🙂"])
@pytest.mark.parametrize(
    "start",
    ["", "\x1b[31mred\x1b[0m", "\x1b$B$3$s\x1b(B", "a+AGEAYgBj-b", "~{<:Ky2;S{#,~}", "<meta charset=cp1251>", "%PDF-1"],
)
def test_utf8_that_resembles_something_else_is_utf8(start, ending, encoding):
    assert decode((start + ending).encode(encoding), "a.csv") == (start + ending, "")


@pytest.mark.slow
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\x1a\ufeff")))
def test_any_utf8_is_utf8(text):
    assert decode(text.encode(), "a.csv") == (text, "")


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", ""), ("cp1252", "cp1252")])
def test_the_only_accents_may_come_at_the_end_of_a_long_file(encoding, name):
    assert decode((ASCII + FRENCH).encode(encoding), "a.csv") == (ASCII + FRENCH, name)


def test_the_summary_names_a_chosen_encoding_and_that_of_a_log(tmp_path):
    (tmp_path / "a.csv").write_text("prompt\nΓειά\n", "cp1253")
    assert "Read as cp1253" in read_data(tmp_path / "a.csv", Given(encoding="cp1253")).summary
    result = '{"provider": {"id": "m"}, "prompt": {"raw": "Q"}, "gradingResult": {}}'
    (tmp_path / "a.jsonl").write_text(result, "utf-16")
    assert "Read as utf-16; --encoding chooses another. A log of" in read_recorded(tmp_path / "a.jsonl").summary


def test_damaged_utf8_is_never_read_in_silence_and_its_line_can_be_found():
    damaged = "prompt\nÉté à Évian, déjà\n".encode() + b"\xff\n"
    assert decode(damaged, "a.csv")[1]
    with pytest.raises(WorkbenchError, match=r"a\.csv, line 3: this is not utf-8"):
        decode(damaged, "a.csv", "utf-8")
