"""The words by which replies in other languages are read. The table is `languages.toml`."""

import re
import tomllib
import unicodedata
from pathlib import Path

_TABLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_JOINT = re.compile(rf"(?<=[{_UNSPACED}])(?=[-0-9A-Za-z])|(?<=[0-9A-Za-z])(?=[{_UNSPACED}])")
_OTHER_FORMS = re.compile(r"[^\D0-9]|[Ａ-Ｚａ-ｚ（）：，．％٫]")
_DIGITS = {
    sign: value
    for value, signs in enumerate(["零〇", "一", "二两兩", "三", "四", "五", "六", "七", "八", "九"])
    for sign in signs
}
_PLACES = {"十": 10, "百": 100, "千": 1000, "천": 1000}
_MYRIADS = {"万": 10**4, "萬": 10**4, "만": 10**4, "亿": 10**8, "億": 10**8, "억": 10**8}
_SIGNS, _SCALES = "".join(_DIGITS), "".join([*_PLACES, *_MYRIADS])
# A lone sign is part of too many words to be taken for a number, unless it is given as the answer.
_COUNTED = re.compile(
    rf"(?:\d[\d.]{{0,12}}[{_SCALES}]{{1,2}} ?){{1,4}}(?:\d{{1,4}}(?![\d.]))?|[{_SIGNS}十][{_SIGNS}{_SCALES}]{{1,20}}"
    rf"|(?<=[是为為は:])[{_SIGNS}十](?![共定样般些起])"
)


def pattern(kind: str) -> str:
    """One regular expression for a kind of word in every language."""
    return "|".join(f"(?:{words[kind]})" for words in _TABLE.values() if kind in words)


_WRITES_COMMAS = re.compile(rf"\b(?:{pattern('comma')})\b", re.IGNORECASE)


def writes_decimal_commas(text: str) -> bool:
    return bool(_WRITES_COMMAS.search(text))


def spaced(text: str) -> str:
    """The text with its digits and option letters in ASCII, and set apart in a script that has no spaces."""
    if text.isascii():
        return text
    return _JOINT.sub(" ", _COUNTED.sub(_in_digits, _OTHER_FORMS.sub(_in_ascii, text)))


def _in_ascii(match: re.Match[str]) -> str:
    other = {"，": ", ", "٫": "."}
    return other.get(match[0]) or str(unicodedata.decimal(match[0], unicodedata.normalize("NFKC", match[0])))


def _in_digits(match: re.Match[str]) -> str:
    """A Chinese, Japanese or Korean number, such as 四十八 or 1.2万, in digits."""
    total = group = digits = 0.0
    for part in re.findall(r"\d+(?:\.\d+)?|[^\s.]", match[0]):
        if part in _MYRIADS:
            total, group, digits = total + (group + digits or 1) * _MYRIADS[part], 0, 0
        elif part in _PLACES:
            group, digits = group + (digits or 1) * _PLACES[part], 0
        else:
            digits = 10 * digits + _DIGITS[part] if part in _DIGITS else float(part)
    return f"{total + group + digits:.15g}"
