"""Checks a list of items, in order or not."""

import re
from collections import Counter
from dataclasses import replace
from itertools import combinations
from typing import Any

from workbench.checks.attempt import UNSURE, Attempt, mismatch, passed, unverified
from workbench.checks.extract import final
from workbench.checks.extract.phrases import mentions, normal, trigram_share
from workbench.checks.numbers import latex, roots
from workbench.checks.numbers.numerals import as_numeral
from workbench.checks.text.free_text import check_text
from workbench.core.records import Case, Verdict
from workbench.core.text import one_line

_ITEM_BREAK = re.compile(r"[,;\n]|->|→|\band\b|\bthen\b")
_BULLET = re.compile(r"^[ \t]{0,12}(?:[-*•]|\d{1,4}[.)]) (.+)", re.MULTILINE)
_ASKS_FOR_ORDER = re.compile(r"\b(?:sort|order|rank|sequence|revers|alphabetical|arrange)", re.IGNORECASE)

_COUNTS = {
    word: count
    for count, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], start=2)
}
_VERB = (
    r"(?:name|list|give|identify|state|find|write|enumerate|provide|extract|determine|tell me"
    r"|(?:what|which|who) (?:are|were))"
)
_ASKS_FOR_ALL = re.compile(rf"\b{_VERB}\b(?: \w+){{0,2}} (?:all|every|each|both)\b|\b(?:complete|full) list\b", re.I)
_ASKS_FOR_COUNT = re.compile(rf"\b(?:{_VERB}|which|what)(?: the)?(?: first| last)? ({'|'.join(_COUNTS)}|\d)\b", re.I)
_MAY_ASK_FOR_ALL = re.compile(
    r"(?:^|[.?!:\n] ?)(?:list|enumerate|name the \w+s\b|(?:what|which|who) (?:are|were) the|which \w+[^\Wsui]s\b)", re.I
)
_ASKS_FOR_ONE = re.compile(
    r"\b(?:name|list|give|state|find) (?:me )?(?:an?|any|one|just one|at least one)\b|\bone of\b", re.I
)


def list_items(text: str, spaced: bool) -> list[str]:
    parts = _ITEM_BREAK.split(text)
    items = [word for part in parts for word in part.split()] if spaced else parts
    return [item for item in map(normal, items) if item]


def suits(answer: str, case: Case) -> bool:
    """Whether the reference is several numbers, or items of the prompt that it asks to have put in order."""
    parts = re.split(r",\s*", answer)
    if (len(parts) > 1 and all(map(as_numeral, parts))) or roots.expected_roots(answer, case.prompt):
        return True
    if not re.search(r"[\s,;>→]", answer) or not _ASKS_FOR_ORDER.search(case.prompt):
        return False
    items, asked = list_items(answer, spaced=len(parts) == 1), normal(case.prompt[:4000])
    return len(items) > 1 and all(mentions(asked, each) for each in items)


def check_list(attempt: Attempt) -> Verdict:
    if verdict := roots.check_roots(attempt, latex.check_expression):
        return verdict
    expected, span = _expected_items(attempt.reference), _listed(attempt.text)
    got, shown = list_items(span, spaced=_is_spaced(attempt.reference, expected)), one_line(span, 200)
    ordered = attempt.argument == "ordered" or (not attempt.argument and _ASKS_FOR_ORDER.search(attempt.prompt))
    if Counter(got) == Counter(expected):
        return passed(shown) if got == expected or not ordered else mismatch(shown, attempt.reference, "wrong order")
    if _may_be_reworded(got, expected, attempt):
        return unverified(UNSURE, "The reply's items are worded differently from the reference's.", shown)
    return mismatch(shown, attempt.reference, "missing item" if Counter(expected) - Counter(got) else "extra item")


def needs_all(reference: Any, case: Case) -> bool:
    """Whether a list holds the parts of one answer, as the question asks for several and they are no aliases."""
    if (
        not isinstance(reference, list)
        or len(reference) < 2
        or any(isinstance(each, list | dict) for each in reference)
    ):
        return False
    question = case.prompt[-400:]
    if _ASKS_FOR_ONE.search(question):
        return False
    if _wants_count(question, len(reference)):
        return True
    is_sorted = _ASKS_FOR_ORDER.search(question) and all(mentions(normal(question), normal(str(e))) for e in reference)
    return bool(is_sorted or _ASKS_FOR_ALL.search(question) or _MAY_ASK_FOR_ALL.search(question)) and not are_aliases(
        reference
    )


def are_aliases(answers: list[Any]) -> bool:
    """Whether some of the answers hold others, as "Saturn" and "planet Saturn" do."""
    items = [normal(str(each)) for each in answers[:50]]
    return any(mentions(first, second) or mentions(second, first) for first, second in combinations(items, 2))


def _wants_count(question: str, count: int) -> bool:
    asked = _ASKS_FOR_COUNT.search(question)
    return asked is not None and count == (_COUNTS.get(asked[1].lower()) or int(asked[1]))


def check_all(attempt: Attempt) -> Verdict:
    """Passes a reply that gives every item. One that gives some fails only where the items cannot be aliases."""
    items = attempt.reference if isinstance(attempt.reference, list) else [attempt.reference]
    listed = check_list(replace(attempt, reference=items))
    if listed.verdict == "pass" or listed.symptom == "wrong order":
        return listed
    each = [check_text(replace(attempt, reference=item)).verdict for item in items]
    got, question = list_items(_listed(attempt.text), spaced=False), attempt.prompt[-400:]
    are_numbers = all(as_numeral(item) for item in (*items, *got))
    is_certain = _wants_count(question, len(items)) or (are_numbers and _ASKS_FOR_ALL.search(question))
    if (
        listed.verdict == "fail"
        and got
        and (set(each) == {"fail"} or (is_certain and (are_numbers or len(got) < len(items))))
    ):
        return listed
    if set(each) == {"pass"} and len(got) <= len(items):
        return passed(listed.extracted, "The reply gives every item.")
    return unverified(
        UNSURE, f"The reply gives {each.count('pass')} of the {len(items)} items, or others too.", listed.extracted
    )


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
