"""What can be measured of a reply: its loops, its language, and the answer that it gives."""

import re
import zlib
from typing import Any

from workbench.checks import attempt
from workbench.core.records import REFUSED, Result, as_text, is_number

_WHOLE = re.compile(r"-?[1-9][0-9]{0,17}")
_IDENTIFIER = re.compile(r"[^\W_]+(?:_[^\W_]+)+")
_END = 1_500  # characters
_SHORTEST_LOOP = 300
_LOOP_PACKS_TO = 0.17  # prose packs to about half of its size
_BARE = 60  # characters; a reply this short is its own answer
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

    return result.checked.symptom == REFUSED or final.refuses(text := result.reply.text) or final.objects(text)


def marks_answer(result: Result) -> bool:
    from workbench.checks.extract import final

    return final.stated(result.reply.text[-2 * _END :]) is not None


def lacks_answer(result: Result) -> bool:
    return result.checked.symptom == attempt.NO_ANSWER


def is_cut_off(result: Result) -> bool:
    return result.reply.finish_reason == "length" or result.checked.symptom == attempt.CUT_OFF


def breaks_off(result: Result) -> bool:
    from workbench.checks.by_code import stops_short

    return not result.case.episode and stops_short(result.reply.text.strip())


def gives_up(result: Result) -> bool:
    from workbench.checks.extract import final

    return final.finds_nothing(result.reply.text)


def is_an_error(result: Result) -> bool:
    return result.reply.finish_reason in ("rejected", "unfinished")


def is_empty(result: Result) -> bool:
    return not result.has_reply and result.reply.finish_reason == "stop" and not result.reply.tool_calls


def is_no_label(result: Result) -> bool:
    """Whether it gives none of the labels. One that the prompt offers counts as a label, though it is never right."""
    from workbench.checks.choices.labels import INVALID, key

    if result.checked.symptom != INVALID or is_number(answer(result)):
        return False
    asked, reference = f" {key(result.case.prompt)} ", as_text(result.case.reference)
    # Where the prompt lists no labels, a name in their form may be one that these references happen to lack.
    is_alike = all(_IDENTIFIER.fullmatch(each) for each in (reference, result.reply.text.strip()))
    return f" {key(result.reply.text)} " not in asked and not (is_alike and f" {key(reference)} " not in asked)


def is_right_leniently(result: Result) -> bool:
    from workbench.checks import lenient

    return result.failed and lenient.passes(result)


def answer(result: Result) -> Any:
    """The answer that was graded. Where the file gave the verdict, that is the file's answer or else a bare reply."""
    logged, text = result.reply.logged, result.reply.text.strip()
    is_bare = result.checked.checker == "score" and len(text) <= _BARE
    return as_value(result.checked.extracted or (logged and logged.answer) or (text if is_bare else None))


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
