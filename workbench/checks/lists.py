"""Checks a list of items, in order or not."""

import re
from collections import Counter

from workbench.checks import final
from workbench.checks.attempt import UNSURE, Attempt, mismatch, passed, unverified
from workbench.checks.numerals import as_numeral
from workbench.checks.phrases import mentions, normal, trigram_share
from workbench.core.records import Case, Verdict
from workbench.core.text import one_line

_ITEM_BREAK = re.compile(r"[,;\n]|->|→|\band\b|\bthen\b")
_BULLET = re.compile(r"^[ \t]{0,12}(?:[-*•]|\d{1,4}[.)]) (.+)", re.MULTILINE)
_ASKS_FOR_ORDER = re.compile(r"\b(?:sort|order|rank|sequence|revers|alphabetical|arrange)", re.IGNORECASE)


def list_items(text: str, spaced: bool) -> list[str]:
    parts = _ITEM_BREAK.split(text)
    items = [word for part in parts for word in part.split()] if spaced else parts
    return [item for item in map(normal, items) if item]


def suits(answer: str, case: Case) -> bool:
    """Whether the reference is several numbers, or items of the prompt that it asks to have put in order."""
    parts = re.split(r",\s*", answer)
    if len(parts) > 1 and all(map(as_numeral, parts)):
        return True
    items, asked = list_items(answer, spaced=len(parts) == 1), normal(case.prompt[:4000])
    return len(items) > 1 and bool(_ASKS_FOR_ORDER.search(case.prompt)) and all(mentions(asked, each) for each in items)


def check_list(attempt: Attempt) -> Verdict:
    expected, span = _expected_items(attempt.reference), _listed(attempt.text)
    got, shown = list_items(span, spaced=_is_spaced(attempt.reference, expected)), one_line(span, 200)
    ordered = attempt.argument == "ordered" or (not attempt.argument and _ASKS_FOR_ORDER.search(attempt.prompt))
    if Counter(got) == Counter(expected):
        return passed(shown) if got == expected or not ordered else mismatch(shown, attempt.reference, "wrong order")
    if _may_be_reworded(got, expected, attempt):
        return unverified(UNSURE, "The reply's items are worded differently from the reference's.", shown)
    return mismatch(shown, attempt.reference, "missing item" if Counter(expected) - Counter(got) else "extra item")


def _expected_items(reference: object) -> list[str]:
    if isinstance(reference, list):
        return [normal(str(item)) for item in reference]
    return list_items(str(reference), spaced=not re.search("[,;\n]", str(reference)))


def _is_spaced(reference: object, expected: list[str]) -> bool:
    """Whether a space may part two items, which it cannot when an item has several words."""
    return not re.search("[,;\n]", str(reference)) or all(" " not in item for item in expected)


def _listed(text: str) -> str:
    """The part of the reply that holds its list."""
    bullets, marked = _BULLET.findall(text), final.stated(text)
    if len(bullets) > 1 and (not marked or _BULLET.match(marked)):
        return "\n".join(bullets)
    lines = text.rpartition(":\n")[2].strip().splitlines()
    if len(lines) > 1 and not marked and all(len(line.split()) < 3 for line in lines):
        return "\n".join(lines)
    return re.split(r"\b(?:is|are):?\s|:\s", final.short_answer(text))[-1]


def _may_be_reworded(got: list[str], expected: list[str], attempt: Attempt) -> bool:
    said, asked = normal(attempt.text), normal(attempt.prompt)
    strangers = [item for item in got if item not in expected and not mentions(asked, item) and not item.isdigit()]
    # Items that the prompt supplies have only one right spelling.
    copied = all(mentions(asked, item) for item in expected)
    if copied and final.stated(attempt.text) and len(got) <= len(expected):
        return False
    absent = [item for item in expected if not trigram_share(said, item)]
    return not got or bool(strangers and not absent)
