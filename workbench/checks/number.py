"""Checks a numeric answer."""

from __future__ import annotations

import math
import re
from fractions import Fraction

from workbench.checks import final
from workbench.checks.attempt import NO_ANSWER, UNSURE, Attempt, hedged, mismatch, passed, unverified
from workbench.checks.numerals import Numeral, as_numeral, numerals, plain
from workbench.core.records import Verdict

_CUE = re.compile(
    r"(?:[=≈:→]|>>|\b(?:is|are|was|were|be|equals?|gets?|got|gives?|makes?|leaves?|totals?|has|have|'s|us)\b"
    r"|\b(?:comes?|equal|amounts?|up) to|\b(?:total|result|balance) of)"
    r"(?:[\s*_$~]|about|approximately|roughly|exactly|now|only|just|therefore)*$",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(r"\W*(?:so|therefore|thus|hence|in total|altogether|finally|that means)\b", re.IGNORECASE)
_ASIDE = re.compile(
    r"\W*(?:(?:to |let me |let's |I |we can |double[- ]|sanity )*(?:check|verif|confirm)|note\b|confidence|for example"
    r"|I(?:'m| am) \S+ (?:sure|confident)|(?:I )?hope|let me know)",
    re.IGNORECASE,
)
_NOT_AN_ANSWER = re.compile(r"(?:\bnot|n't|\bthan|instead of|\bstep|\bout of)[\s*]+$", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"[\s*,]*(?:[a-z]+,? )?or(?: maybe| perhaps| possibly)?[\s*]+", re.IGNORECASE)
_MORE, _LESS = "larger|largest|greater|greatest|bigger|biggest|higher|more", "smaller|smallest|less|lower|lowest|fewer"
_COMPARISON = re.compile(rf"[\s*]+is (?:(?P<more>{_MORE})|{_LESS}) than[\s*]+", re.IGNORECASE)
_TOLERANCE = re.compile(r"\s*(?:±|\+/-|\+-)\s*")


def split_tolerance(reference: object) -> tuple[Numeral | None, str]:
    """A reference such as `9.81 ± 0.05` or `120 +/- 2%`, as its number and its tolerance."""
    value, *tolerance = _TOLERANCE.split(reference, maxsplit=1) if isinstance(reference, str) else [reference]
    return as_numeral(value), "".join(map(str, tolerance))


def check_number(attempt: Attempt) -> Verdict:
    expected, tolerance = split_tolerance(attempt.reference)
    if expected is None:
        return unverified(UNSURE, "The reference is not a number.")
    given = {abs(numeral.value) for numeral in numerals(plain(attempt.prompt[:4000]))}
    readings = _readings(attempt.text, attempt.prompt, given)
    if not readings:
        return unverified(NO_ANSWER, "The reply holds no number.")
    allowed = as_numeral(attempt.argument or tolerance)
    verdicts = [_compare(reading, expected, allowed, attempt.prompt, given) for reading in readings]
    if len({verdict.verdict for verdict in verdicts}) > 1:
        return hedged([reading.text for reading in readings])
    return verdicts[0]


def final_number(text: str) -> Numeral | None:
    return next(iter(_readings(text, "", set())), None)


def _readings(reply: str, prompt: str, given: set[Fraction]) -> list[Numeral]:
    """The numbers that could be the final answer, likeliest first. Usually there is one."""
    text = plain(reply)
    revised = final.second_thought(text)
    if revised and (final.stated(revised) or any(_cued(revised, n) for n in _offered(revised)) or as_numeral(revised)):
        text = revised
    if marked := final.sentences(final.stated(text) or ""):
        span = re.split("[=≈]", re.sub(r"(?<=\d)\D{0,20}(?:\([^()]*\)|\b(?:because|since)\b.*)", "", marked[0]))[-1]
        if offered := _offered(span):
            cued = [numeral for numeral in offered if _cued(span, numeral)]
            chosen = cued[-1] if cued and abs(offered[0].value) in given else offered[0]
            return _compared(span, prompt) or _with_alternatives(span, chosen)
    return _unmarked(final.sentences(text), prompt, given)


def _unmarked(sentences: list[str], prompt: str, given: set[Fraction]) -> list[Numeral]:
    numbered = [sentence for sentence in sentences if _offered(sentence)]
    numbered = [s for s in numbered if not all(n.in_words for n in _offered(s))] or numbered
    numbered = [s for s in numbered if not _ASIDE.match(s) and not s.endswith("?")] or numbered
    if not numbered:
        return []
    last = numbered[-1]
    readings = _compared(last, prompt) or _with_alternatives(last, _likeliest(last, given))
    chosen = readings[0]
    if len(numbered) == 1 or _CONCLUDES.match(last) or len(last) <= len(chosen.text) + 6:
        return readings
    if as_numeral(final.undecorated(numbered[0])) or (abs(chosen.value) in given and not _cued(last, chosen)):
        # The answer may have come first, with its explanation after it.
        earlier = numbered[0] if as_numeral(final.undecorated(numbered[0])) else numbered[-2]
        return [_likeliest(earlier, given), *readings]
    return readings


def _likeliest(sentence: str, given: set[Fraction]) -> Numeral:
    offered = _offered(sentence)
    bracketed = [match.span() for match in re.finditer(r"\([^()]*\)", sentence)]

    def likelihood(numeral: Numeral) -> tuple[bool, ...]:
        bold = sentence[: numeral.start].count("**") % 2 == 1
        operand = bool(re.match(r"\s?[-+*/×÷=]\s?[\d$(]", sentence[numeral.end :].removeprefix("**")))
        aside = any(start < numeral.start < end for start, end in bracketed)
        return not aside, not operand, bold, _cued(sentence, numeral), not numeral.in_words, numeral.value not in given

    return max(reversed(offered), key=likelihood)


def _offered(text: str) -> list[Numeral]:
    return [n for n in numerals(text)[-50:] if not _NOT_AN_ANSWER.search(text[max(0, n.start - 16) : n.start])]


def _cued(text: str, numeral: Numeral) -> bool:
    return bool(_CUE.search(text[max(0, numeral.start - 40) : numeral.start]))


def _with_alternatives(text: str, chosen: Numeral) -> list[Numeral]:
    def joined(first: Numeral, second: Numeral) -> bool:
        between = text[first.end : second.start]
        ranged = between.strip() == "and" and "between" in text[: first.start].lower()
        restated = first.percent != second.percent or first.decimals != second.decimals
        return first.end <= second.start and (ranged or bool(_ALTERNATIVE.fullmatch(between))) and not restated

    return [chosen, *(other for other in _offered(text) if joined(chosen, other) or joined(other, chosen))]


def _compared(sentence: str, prompt: str) -> list[Numeral]:
    """In "261 is smaller than 818", the answer depends on which of the two the prompt asked for."""
    found = numerals(sentence)
    if len(found) != 2 or not (comparison := _COMPARISON.fullmatch(sentence[found[0].end : found[1].start])):
        return []
    opposite = _LESS if comparison["more"] else _MORE
    return [found[1] if re.search(rf"\b(?:{opposite})\b", prompt[:4000], re.IGNORECASE) else found[0]]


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
    return mismatch(got.text, expected.text, symptom(value, wanted, given))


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
    return "near miss" if abs(value - wanted) * 20 <= abs(wanted) else "wrong magnitude"
