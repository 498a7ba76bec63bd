"""Finds the answer in a table, or in a list of labelled values."""

import re

from workbench.checks.extract import final, givens

_RULE = re.compile(r"[\s|:-]+")
_ITEM = re.compile(r"(?:[-*•] )?([^:=\d]{1,40}):([^=]{1,40})")
_NAMES_ANSWER = re.compile(r"\b(?:total|answer|result)\b", re.IGNORECASE)
_IS_RIGHT = re.compile(r"(?:[✓✔✅]\W*)?correct\W*|[✓✔✅]\W*", re.IGNORECASE)
_ASKS_FOR_SUM = re.compile(r"\b(?:total|altogether|in all|combined|together)\b", re.IGNORECASE)


def answer_in(body: str, prompt: str) -> str | None:
    """The value whose label is what the question asks for. None unless the body is a table with just one such."""
    pairs = _pairs([line.strip() for line in body.replace("**", "").splitlines() if not _RULE.fullmatch(line or " ")])
    if len(ticked := [label for label, value in pairs if _IS_RIGHT.fullmatch(value)]) == 1:
        return ticked[0]
    given, question = givens.values(prompt), _question(prompt)
    results = [(label, value) for label, value in pairs if set(givens.figures(value)) - given]
    totals = [value for label, value in results if _NAMES_ANSWER.search(label)]
    asked = [value for label, value in results if set() < givens.topics(label) <= givens.topics(question)]
    chosen = (totals or asked) if _ASKS_FOR_SUM.search(question) else (asked or totals)
    return chosen[0] if len(chosen) == 1 else None


def _question(prompt: str) -> str:
    sentences = final.sentences(prompt) or [""]
    return next((each for each in reversed(sentences) if each.endswith("?")), sentences[-1])


def _pairs(lines: list[str]) -> list[tuple[str, str]]:
    """Each label with its value. A table with one row has its labels on top."""
    if len(lines) < 2:
        return []
    if all(line.startswith("|") for line in lines):
        head, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
        across = list(zip(head, rows[0], strict=False)) if len(rows) == 1 else []
        return across + [(row[0], row[-1]) for row in rows if not across or len(row) == 2]
    items = [item for line in lines if (item := _ITEM.fullmatch(line))]
    return [(item[1].strip(), item[2].strip()) for item in items] if len(items) == len(lines) else []
