import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.core.text import abridged, one_line, storable, visible


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b]52;c;aGk=\x07", r"\x1b]52;c;aGk=\x07"),
        ("right\rwrong", r"right\x0dwrong"),
        ("\x9b2J", r"\x9b2J"),
        ("12\u202e34", r"12\u202e34"),
        ("\ud83d", r"\ud83d"),
        ("a\r\n\tb", "a\n    b"),
        ("[INST] 2*3*4 = −24 日本語 👩‍🔬", "[INST] 2*3*4 = −24 日本語 👩‍🔬"),
    ],
)
def test_visible(text, shown):
    assert visible(text) == shown


def test_no_control_character_survives_but_the_newline():
    shown = visible("".join(map(chr, range(0x10000))))
    assert {each for each in shown if unicodedata.category(each) in ("Cc", "Cs", "Zl", "Zp")} == {"\n"}


def test_a_lone_surrogate_is_made_storable():
    assert storable("é\ud83d") == "é\ufffd"


@given(st.text("a 語\n\t\x1b"), st.integers(2, 40))
def test_one_line_fits(text, width):
    line = one_line(text, width)
    assert len(line) <= width
    assert "\n" not in line


def test_shortened_text_says_that_it_is():
    assert one_line("one\ntwo  three", 9) == "one two …"
    assert abridged("start" + "x" * 2000 + "final", 10) == "start\n[… 2,000 characters left out …]\nfinal"
