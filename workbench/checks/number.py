"""Checks a numeric answer."""

import math
import re
from fractions import Fraction

from workbench.checks import final, latex
from workbench.checks.attempt import NO_ANSWER, UNSURE, Attempt, hedged, mismatch, passed, unverified
from workbench.checks.final_number import is_plain_prose, offered_values, readings
from workbench.checks.numerals import Numeral, as_numeral, implied_values, numerals, plain, sole_value
from workbench.checks.units import is_unit, unit_opening
from workbench.core.errors import WorkbenchError
from workbench.core.records import Verdict

_TOLERANCE = re.compile(r"±|\+/-|\+-")
_SCALED = re.compile(r"(?:k|m|bn?)\b", re.IGNORECASE)
_PROMPT_READ = 4_000


def split_tolerance(reference: object) -> tuple[Numeral | None, str]:
    """A reference such as `9.81 ± 0.05`, `120 +/- 2%` or `12 km`, as its number and its tolerance."""
    if not isinstance(reference, str):
        return as_numeral(reference), ""
    value, *tolerance = _TOLERANCE.split(reference, maxsplit=1)
    return _quantity(value), "".join(tolerance)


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


def check_number(attempt: Attempt) -> Verdict:
    expected, tolerance = split_tolerance(attempt.reference)
    if expected is None:
        return unverified(UNSURE, "The reference is not a number.")
    if latex.marks_expression(attempt.text):
        return latex.check_latex(attempt)
    given = {abs(numeral.value) for numeral in numerals(plain(attempt.prompt[:_PROMPT_READ]))}
    found = readings(attempt.text, attempt.prompt, given)
    if not found:
        answer = final.short_answer(attempt.text)
        return (
            passed(answer)
            if sole_value(answer) == expected.value
            else unverified(NO_ANSWER, "The reply holds no number.")
        )
    allowed = _quantity(attempt.argument or tolerance)
    verdicts = [_compare_in_units(reading, expected, allowed, attempt.prompt, given) for reading in found]
    if len({verdict.verdict for verdict in verdicts}) > 1:
        return hedged([reading.text for reading in found])
    if verdicts[0].verdict == "fail" and _also_gives(attempt.text, expected.value, found[0], given):
        return hedged([found[0].text, expected.text])
    return verdicts[0]


def final_number(text: str) -> Numeral | None:
    return next(iter(readings(text, "", set())), None)


def _also_gives(reply: str, wanted: Fraction, chosen: Numeral, given: set[Fraction]) -> bool:
    """Whether the reply is prose that holds the reference too, as in "It came in 1957. It sold 312 units"."""
    if abs(wanted) in given or wanted == chosen.value:
        return False
    return wanted in offered_values(reply) | implied_values(reply) and is_plain_prose(reply)


def _compare_in_units(
    got: Numeral, expected: Numeral, allowed: Numeral | None, prompt: str, given: set[Fraction]
) -> Verdict:
    unit, wanted_unit = unit_opening(got.following), unit_opening(expected.following)
    if not expected.following or not unit or unit == wanted_unit:
        return _compare(got, expected, allowed, prompt, given)
    shown, reference = got.text + got.following.partition(".")[0], expected.text + expected.following
    if not wanted_unit or unit.measures != wanted_unit.measures:
        return unverified(UNSURE, f"{shown} cannot be converted to the unit of {reference}.", shown)
    converted = got.value * unit.size / wanted_unit.size
    if _close(converted, expected.value, allowed):
        return passed(shown)
    if _near(converted, expected.value):
        return unverified(UNSURE, f"{shown} and {reference} agree only roughly.", shown)
    return mismatch(shown, reference, "wrong unit" if got.value == expected.value else _far(converted, expected.value))


def _compare(got: Numeral, expected: Numeral, allowed: Numeral | None, prompt: str, given: set[Fraction]) -> Verdict:
    value, wanted = got.value, expected.value
    if got.percent != expected.percent:
        as_share = value / 100 if got.percent else value * 100
        if _close(as_share, wanted, allowed):
            return passed(got.text)
        if value == wanted and not re.search(r"%|per ?cent", prompt, re.IGNORECASE):
            return unverified(UNSURE, f"Only one of {got.text} and {expected.text} is a percentage.", got.text)
    if _close(value, wanted, allowed):
        return passed(got.text)
    if not allowed and (digits := _rounding_digits(got, expected)):
        if digits >= 3:
            return passed(got.text, f"The final answer, {got.text}, matches the reference up to rounding.")
        return unverified(UNSURE, f"{got.text} and {expected.text} agree only when roughly rounded.", got.text)
    if not allowed and (doubt := _doubt(got, expected)):
        return unverified(UNSURE, f"{got.text} may mean {expected.text}: {doubt}.", got.text)
    return mismatch(got.text, expected.text, symptom(value, wanted, given))


def _doubt(got: Numeral, expected: Numeral) -> str | None:
    value, wanted = got.value, expected.value
    if expected.decimals > 2 and value == round(wanted) and _near(value, wanted):
        return "it is rounded to a whole number"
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


def _near(value: Fraction, wanted: Fraction) -> bool:
    return abs(value - wanted) * 20 <= abs(wanted)


def _rounding_digits(got: Numeral, expected: Numeral) -> int:
    """The significant digits to which one is the other rounded, or 0. Cents are never rounded away."""
    for short, long in ((got, expected), (expected, got)):
        unit = Fraction(10) ** -short.decimals
        longer = (long.value / unit).denominator > 1 and long.decimals not in (1, 2)
        if short.decimals > 0 and short.value and longer and abs(long.value - short.value) <= unit / 2:
            return len(str(abs(round(short.value / unit))))
    return 0


def symptom(value: Fraction, wanted: Fraction, given: set[Fraction]) -> str:
    if value == -wanted:
        return "minus dropped" if wanted < 0 else "minus added"
    if abs(value - wanted) == 1:
        return "off by one"
    if value and wanted and (ratio := max(value / wanted, wanted / value)) > 0:
        if ratio == 10 ** round(math.log10(ratio.numerator) - math.log10(ratio.denominator)):
            return "factor of ten"
        if ratio == 2:
            return "factor of two"
    if abs(value) in given:
        return "copied operand"
    if value * wanted < 0:
        return "wrong sign"
    return "near miss" if _near(value, wanted) else _far(value, wanted)


def _far(value: Fraction, wanted: Fraction) -> str:
    """The symptom of a number that is not close. Its magnitude is wrong only if it is out by ten times or more."""
    small, large = sorted((abs(value), abs(wanted)))
    return "wrong magnitude" if 0 < 10 * small <= large else "wrong number"
