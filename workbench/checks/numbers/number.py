"""Checks a numeric answer."""

import math
import re
from collections.abc import Container
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from workbench.checks.attempt import NO_ANSWER, UNSURE, Attempt, hedged, mismatch, passed, unverified
from workbench.checks.choices import yesno
from workbench.checks.extract import final, languages
from workbench.checks.numbers import dates, latex, ledgers, symptoms
from workbench.checks.numbers.final_number import is_plain_prose, offered_values, readings
from workbench.checks.numbers.numerals import (
    NumbersIn,
    Numeral,
    as_numeral,
    implied_values,
    numerals,
    plain,
    sole_value,
)
from workbench.checks.numbers.units import Unit, is_in_larger_unit, is_unit, unit_asked, unit_opening
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Verdict

_TOLERANCE = re.compile(r"±|\+/-|\+-")
_SCALED = re.compile(r"(?:k|m|bn?)\b", re.IGNORECASE)
_CONJUGATE = re.compile(r"√|sqrt|i\s*$")  # after ±, it makes two roots and no tolerance
_EITHER_SIGN = re.compile(r"(?:^|[=:{$]|\b(?:is|are)) ?(?:±|\\pm|\+/-) ?$")
_ATTACHED = re.compile(r"[ikxyn](?:\W*$|[.,;] )")  # 3i, 45k
_OPERAND_OF = re.compile(r"(?:\b(?:log|ln|sin|cos|tan|exp) ?\(?|(?:^|[:.] |is )[a-z] ?(?:[<>]=?|[≤≥≠]) ?)$")
_EITHER_WAY = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_CENTURY = re.compile(r"(?:st|nd|rd|th)[ -]century", re.IGNORECASE)
_PROMPT_READ = 4_000


def split_tolerance(reference: object) -> tuple[Numeral | None, str]:
    """A reference such as `9.81 ± 0.05`, `120 +/- 2%` or `12 km`, as its number and its tolerance."""
    if not isinstance(reference, str):
        return as_numeral(reference), ""
    value, *tolerance = _TOLERANCE.split(reference, maxsplit=1)
    return _quantity(value), "".join(tolerance)


@lru_cache(maxsize=64)
def _quantity(written: str) -> Numeral | None:
    """A number, alone or with its unit."""
    if numeral := as_numeral(written):
        return numeral
    text = plain(written[:200]).strip()
    first = next(iter(numerals(text)), None)
    return first if first and first.start == 0 and not first.in_words and is_unit(text[first.end :]) else None


def validate_tolerance(argument: str) -> None:
    if not as_numeral(argument):
        raise WorkbenchError(f"The tolerance {argument!r} is not a number.", "Write number:0.01 or number:2%.")


def suits(_: str, case: Case) -> bool:
    value, tolerance = split_tolerance(_signed(case.reference, case.prompt))
    return value is not None and not _CONJUGATE.search(tolerance)


def _signed(reference: object, prompt: str) -> object:
    return ledgers.with_minus_signs(reference[:1000], prompt) if isinstance(reference, str) else reference


def check_number(attempt: Attempt) -> Verdict:
    expected, tolerance = split_tolerance(_signed(attempt.reference, attempt.prompt))
    if expected is None:
        return unverified(UNSURE, "The reference is not a number.")
    if latex.marks_expression(attempt.text):
        return latex.check_latex(attempt)
    if expected.text.isdigit() and (dated := dates.check_serial(attempt, int(expected.value))):
        return dated
    given = NumbersIn(attempt.prompt[:_PROMPT_READ])
    found = readings(attempt.text, attempt.prompt, given)
    if expected.text in ("0", "1") and yesno.opens_with_truth(attempt.text) and not attempt.argument:
        return yesno.check_yes_no(replace(attempt, reference=expected.text == "1"))
    if not found or _repeats_the_question(attempt.text, found[0], expected, given):
        answer = final.short_answer(attempt.text)
        is_right = sole_value(answer) == expected.value
        return passed(answer) if is_right else unverified(NO_ANSWER, "The reply's answer holds no number.")
    if _EITHER_SIGN.search(found[0].preceding) and abs(found[0].value) == abs(expected.value):
        return hedged([found[0].text, f"-{found[0].text}"])
    if expression := latex.around(found[0]):
        return latex.check_latex(replace(attempt, text=rf"\boxed{{{expression}}}"))
    if _has_other_separators(found[0], expected, attempt.text):
        return passed(found[0].text)
    allowed = _quantity(attempt.argument or tolerance)
    verdicts = [_compare_in_units(reading, expected, allowed, attempt.prompt, given) for reading in found]
    if len({verdict.verdict for verdict in verdicts}) > 1:
        return hedged([reading.text for reading in found])
    if verdicts[0].verdict == "fail" and _also_gives(attempt, expected.value, found[0], given):
        return hedged([found[0].text, expected.text])
    return verdicts[0]


def _repeats_the_question(reply: str, chosen: Numeral, expected: Numeral, given: Container[Fraction]) -> bool:
    """Whether the number is the question's own, in a reply that answers in words or has no answer to give."""
    has_none = chosen.value != expected.value and final.finds_nothing(reply) and not final.stated(reply)
    return (has_none or _marks_words(reply)) and abs(chosen.value) in given


def _marks_words(reply: str) -> bool:
    """Whether the marked answer is a few words, which may be a number in a language that we cannot count in."""
    marked = final.sentences(final.stated(reply) or "")
    return (
        bool(marked) and len(marked[0].split()) <= 5 and not marked[0].endswith(":") and not numerals(plain(marked[0]))
    )


def _has_other_separators(got: Numeral, expected: Numeral, reply: str) -> bool:
    """Whether the reply is right in its own language, where 3.500 is thousands and 3,500 has decimals."""
    swapped = as_numeral(got.text.translate(str.maketrans(".,", ",."))) if _EITHER_WAY.fullmatch(got.text) else None
    return swapped is not None and swapped.value == expected.value and languages.writes_decimal_commas(reply)


def final_number(text: str) -> Numeral | None:
    return next(iter(readings(text, "", set())), None)


def _also_gives(attempt: Attempt, wanted: Fraction, chosen: Numeral, given: Container[Fraction]) -> bool:
    """Whether the reply is prose that holds the reference too, as in "It came in 1957. It sold 312 units"."""
    if abs(wanted) in given or wanted == chosen.value:
        return False
    main = " ".join(final.main_sentences(attempt.text))
    return wanted in offered_values(main, attempt.prompt) | implied_values(main) and is_plain_prose(attempt.text)


def _compare_in_units(
    got: Numeral, expected: Numeral, allowed: Numeral | None, prompt: str, given: Container[Fraction]
) -> Verdict:
    unit, wanted_unit = unit_opening(got.following), unit_opening(expected.following)
    if unit and not expected.following:
        return _compare(_converted(got, unit, unit_asked(prompt), expected), expected, allowed, prompt, given)
    if not unit and _counts_something_else(got, expected, prompt):
        return unverified(UNSURE, f"The reply counts{got.following}, and the reference{expected.following}.", got.text)
    if not unit or unit == wanted_unit:
        return _compare(got, expected, allowed, prompt, given)
    shown, reference = got.text + got.following.partition(".")[0], expected.text + expected.following
    if not wanted_unit or unit.measures != wanted_unit.measures:
        return unverified(UNSURE, f"{shown} cannot be converted to the unit of {reference}.", shown)
    converted = got.value * unit.size / wanted_unit.size
    if _close(converted, expected.value, allowed):
        return passed(shown)
    if symptoms.is_near(converted, expected.value):
        return unverified(UNSURE, f"{shown} and {reference} agree only roughly.", shown)
    return mismatch(
        shown, reference, "wrong unit" if got.value == expected.value else symptoms.when_far(converted, expected.value)
    )


def _counts_something_else(got: Numeral, expected: Numeral, prompt: str) -> bool:
    """Whether the number is right, and the one word after it is neither the reference's nor the question's."""
    said, wanted = (each.following.strip(" .").lower() for each in (got, expected))
    is_other = said.isalpha() and wanted.isalpha() and said[:3] != wanted[:3] and said[:4] not in prompt.lower()
    return is_other and got.value == expected.value and not got.preceding.strip()


def _converted(got: Numeral, unit: Unit, asked: Unit | None, expected: Numeral) -> Numeral:
    """The quantity in the unit that was asked for. With none, one in several units is taken in whichever is nearer."""
    sizes = [asked.size] if asked and asked.measures == unit.measures else [unit.size, got.largest or unit.size]
    values = (got.value * unit.size / size for size in sizes)
    return replace(got, value=min(values, key=lambda value: abs(value - expected.value)))


def _compare(
    got: Numeral, expected: Numeral, allowed: Numeral | None, prompt: str, given: Container[Fraction]
) -> Verdict:
    value, wanted = got.value, expected.value
    if got.percent != expected.percent:
        as_share = value / 100 if got.percent else value * 100
        if _close(as_share, wanted, allowed):
            return passed(got.text)
        restated = replace(got, value=as_share, decimals=got.decimals + (2 if got.percent else -2))
        if not allowed and _rounding_digits(restated, expected):
            got, value = restated, as_share
        elif value == wanted and not re.search(r"%|per ?cent", prompt, re.IGNORECASE):
            return unverified(UNSURE, f"Only one of {got.text} and {expected.text} is a percentage.", got.text)
    if _close(value, wanted, allowed):
        if _ATTACHED.match(got.following) or _OPERAND_OF.search(got.preceding):
            return unverified(UNSURE, f"{got.text} is only part of the reply's answer.", got.text)
        return passed(got.text)
    if not allowed and (digits := _rounding_digits(got, expected)):
        if digits >= 3:
            return passed(got.text, f"The final answer, {got.text}, matches the reference up to rounding.")
        return unverified(UNSURE, f"{got.text} and {expected.text} agree only when roughly rounded.", got.text)
    if not allowed and (doubt := _doubt(got, expected)):
        return unverified(UNSURE, f"{got.text} may mean {expected.text}: {doubt}.", got.text)
    return mismatch(got.text, expected.text, symptoms.of(value, wanted, given))


def _doubt(got: Numeral, expected: Numeral) -> str | None:
    value, wanted = got.value, expected.value
    if expected.decimals > 2 and value == round(wanted) and symptoms.is_near(value, wanted):
        return "it is rounded to a whole number"
    if value == -wanted > 0 and ledgers.says_less(got.preceding + got.following):
        return "the sign is given in words"
    if (
        got.following.startswith("!")
        and value.denominator == 1
        and 2 < value < 30
        and math.factorial(int(value)) == wanted
    ):
        return "the mark after it may be a factorial"
    if re.fullmatch(r"\d{4}/\d\d(?:\d\d)?", got.text) and got.text.startswith(expected.text):
        return "it is a season that starts in that year"
    if _CENTURY.match(got.following) and wanted // 100 + 1 == value:
        return "the year lies in that century"
    if not unit_opening(got.following) and is_in_larger_unit(wanted, value, unit_opening(expected.following)):
        return "it may be in a larger unit"
    if got.text.startswith("- ") and value == -wanted:
        return "the dash may be a bullet"
    if _SCALED.match(got.following) or got.text.endswith(("illion", "thousand")):
        scaled = any(value * scale == wanted or wanted * scale == value for scale in (10**3, 10**6, 10**9))
        return "the scale may be understood" if scaled else None
    return None


def _close(value: Fraction, wanted: Fraction, allowed: Numeral | None) -> bool:
    if allowed:
        return abs(value - wanted) <= (abs(wanted) * allowed.value / 100 if allowed.percent else allowed.value)
    # Only binary floating-point error is forgiven, and never between whole numbers.
    whole = value.denominator == wanted.denominator == 1
    return value == wanted or (not whole and abs(value - wanted) * 10**13 <= abs(wanted))


def _rounding_digits(got: Numeral, expected: Numeral) -> int:
    """The significant digits to which one is the other rounded, or 0. Cents are never rounded away."""
    for short, long in ((got, expected), (expected, got)):
        unit = Fraction(10) ** -short.decimals
        longer = (long.value / unit).denominator > 1 and long.decimals not in (1, 2)
        if short.decimals > 0 and short.value and longer and abs(long.value - short.value) <= unit / 2:
            return len(str(abs(round(short.value / unit))))
    return 0
