"""Checks a calendar date."""

import contextlib
import re
from dataclasses import replace
from datetime import date, timedelta

from workbench.checks.attempt import NO_ANSWER, UNSURE, Attempt, hedged, mismatch, passed, unverified
from workbench.checks.extract import final
from workbench.core.records import Verdict

_SERIALS = range(20_000, 60_000)  # 1954 to 2064
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|(?:nov|dec)(?:ember)?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b")
_DATE = re.compile(
    rf"""\b(?: \d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}(?:[T ]00:00(?::00)?)? | \d{{1,2}}[-/.]\d{{1,2}}[-/.]\d{{4}}
             | {_MONTH}\.?\s(?:the\s)?{_DAY},?\s\d{{4}} | {_DAY}[\s-](?:of\s)?{_MONTH}\.?,?[\s-]\d{{4}} )(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)


def _meanings(written: str, prompt: str) -> frozenset[date]:
    """The dates that it can mean: two for 01/02/2024, unless the prompt gives the order."""
    numbers = [int(part) for part in re.findall(r"\d+", written)][:3]
    if month := re.search(_MONTH, written, re.IGNORECASE):
        orders = [(numbers[1], _MONTHS.index(month[0][:3].lower()) + 1, numbers[0])]
    elif written[:4].isdigit():
        orders = [(numbers[0], numbers[1], numbers[2])]
    else:
        hint = re.search(r"(mm)[-/.]dd[-/.]yy|dd[-/.]mm[-/.]yy", prompt, re.IGNORECASE)
        orders = [(numbers[2], numbers[0], numbers[1]), (numbers[2], numbers[1], numbers[0])]
        if hint:
            orders = orders[:1] if hint[1] else orders[1:]
    meanings = set()
    for order in orders:
        with contextlib.suppress(ValueError):
            meanings.add(date(*order))
    return frozenset(meanings)


def is_date(value: object) -> bool:
    text = str(value).strip()
    return bool(_DATE.fullmatch(text) and _meanings(text, ""))


def final_dates(text: str, prompt: str) -> list[str]:
    """The dates that the reply comes to, leaving out those that it only repeats from the prompt."""
    given = {_meanings(written, prompt) for written in _DATE.findall(prompt)}
    found: list[str] = _DATE.findall(final.stated(text) or "") or _DATE.findall(final.second_thought(text) or "")
    found = found or _DATE.findall(text)
    return [written for written in found if _meanings(written, prompt) not in given] or found


def check_date(attempt: Attempt) -> Verdict:
    reference = str(attempt.reference).strip()
    if not is_date(reference):
        return unverified(UNSURE, "The reference is not a date.")
    expected, found = _meanings(reference, attempt.prompt), final_dates(attempt.text, attempt.prompt)
    if not found:
        years = set(_YEAR.findall(attempt.text)) - set(_YEAR.findall(attempt.prompt))
        if len(years) == 1 and all(abs(each.year - int(min(years))) > 1 for each in expected):
            return mismatch(min(years), reference, "wrong year")
        return unverified(NO_ANSWER, "The reply holds no full date.")
    meant = [_meanings(written, attempt.prompt) for written in found]
    if _parts(found[-1]) == _parts(reference) or (len(expected) == 1 and meant[-1] == expected):
        either = len(found) > 1 and re.search(rf"{re.escape(found[-2])},? or ", attempt.text)
        return hedged(found[-2:]) if either else passed(found[-1])
    if not any(meanings & expected for meanings in meant):
        return mismatch(found[-1], reference, _symptom(meant[-1], expected))
    return hedged(found) if len(found) > 1 else unverified(UNSURE, "The order of day and month is unclear.", found[0])


def _parts(written: str) -> list[str]:
    return re.findall(r"[1-9]\d*|[a-z]+", written)


def _symptom(meant: frozenset[date], expected: frozenset[date]) -> str:
    if not meant:
        return "no such date"
    days, same_year = min((abs((got - wanted).days), got.year == wanted.year) for got in meant for wanted in expected)
    if days == 1:
        return "off by one"
    return "wrong day" if same_year else "wrong year"


def check_serial(attempt: Attempt, number: int) -> Verdict | None:
    """Passes a date whose reference a spreadsheet saved as its serial number, which counts days from 1900."""
    if number not in _SERIALS:
        return None
    verdict = check_date(replace(attempt, reference=(date(1899, 12, 30) + timedelta(number)).isoformat()))
    return verdict if verdict.verdict == "pass" else None
