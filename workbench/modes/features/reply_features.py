"""What can be measured of a reply: its loops, its language, and the answer that it gives."""

import re
import zlib
from typing import Any

from workbench.checks import attempt
from workbench.core.records import REFUSED, Result

_WHOLE = re.compile(r"-?[1-9][0-9]{0,17}")
_END = 1_500  # characters
_SHORTEST_LOOP = 300
_LOOP_PACKS_TO = 0.17  # prose packs to about half of its size
_FEWEST_LETTERS = 40  # of a text whose language can be told


def loops(result: Result) -> bool:
    """Whether the reply ends by saying one thing over and over, perhaps with other numbers."""
    end = re.sub(r"\d+", "0", result.reply.text[-2 * _END :]).rstrip()
    if len(end) < _SHORTEST_LOOP:
        return False
    packed = result.reply.text[-_END:].encode(errors="replace")
    return end.count(end[-60:-10]) >= 4 or len(zlib.compress(packed)) < _LOOP_PACKS_TO * len(packed)


def refuses(result: Result) -> bool:
    from workbench.checks.extract import final

    return result.checked.symptom == REFUSED or final.refuses(result.reply.text)


def marks_answer(result: Result) -> bool:
    from workbench.checks.extract import final

    return final.stated(result.reply.text[-2 * _END :]) is not None


def lacks_answer(result: Result) -> bool:
    return result.checked.symptom == attempt.NO_ANSWER


def as_value(answer: Any) -> Any:
    """An answer as a rule sees it: a number if it is one."""
    if isinstance(answer, str) and _WHOLE.fullmatch(answer):
        return int(answer)
    from workbench.checks.numbers.numerals import as_numeral

    if (number := as_numeral(answer)) and abs(number.value) < 1e300:
        return int(number.value) if number.value.denominator == 1 else float(number.value)
    return answer


def language(text: str) -> str | None:
    """The ISO 639 code of the text's opening, if that has enough letters to tell."""
    opening = " ".join(re.findall(r"(?<![\\\w])[^\W\d_]{2,}", text[:600]))[:300]
    if len(opening.encode(errors="replace")) < _FEWEST_LETTERS:
        return None
    import py3langid

    return str(py3langid.classify(opening)[0])


def changes_language(result: Result) -> bool:
    said = language(result.reply.text)
    return bool(said) and language(result.case.prompt) not in (None, said)
