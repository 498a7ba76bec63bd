"""Checks an answer that must pick several options, and no others."""

import re
from string import ascii_uppercase
from typing import Any

from workbench.checks.attempt import NO_ANSWER, UNSURE, Attempt, mismatch, passed, unverified
from workbench.checks.choices.choice import RULED_OUT, is_labelled, named_letters, reference_letter, split_options
from workbench.checks.extract import final, languages
from workbench.core.records import Case, Verdict

_ASKS_FOR_SEVERAL = re.compile(
    r"\b(?:select|mark|choose|pick|tick|check|list|name|identify|circle|give)\b[^.?\n]{0,12}\b(?:all|every|each|two|three)\b"
    r"|all that|more than one|one or more|multiple (?:correct|answers|options|right)|multi-?select|several"
    r"|\bwhich\b[^.?\n]{0,40}\b(?:are|were|two|three)\b|多选|多選|複数",
    re.IGNORECASE,
)
_BETWEEN = re.compile(r"\s*(?:[,;&+|/、]|\band\b|(?<=\))|\s(?=[A-Z]\b))\s*")
_LETTERS = re.compile(r"(?<![\w'’-])(?:[B-HJ-Z]|[AI](?! (?!(?:and|or|is|are|y|et|und|e)\b)[a-z])|[A-J]{2,})(?![\w'’-])")
_ANSWER_LINE = re.compile(r"^(?i:answer): ?([A-Z])\.?$", re.MULTILINE)
_CLAUSE = re.compile(r";|\b(?:but|while|whereas|because|since|as)\b|(?:,| and)? (?=not )|\((?=not )")


def _expected(reference: Any, options: tuple[str, ...]) -> list[str]:
    """The letters of a reference such as `A, C`, `AC` or a list. Empty if it is not several options."""
    if isinstance(reference, str):
        text = reference[:500].strip(" .")
        if reference_letter(text, options):
            return []
        is_run = options and re.fullmatch(r"[A-Z]{2,}", text) and list(text) == sorted(set(text))
        reference = list(text) if is_run else list(filter(None, _BETWEEN.split(text)))
    letters = [reference_letter(each, options) for each in reference] if isinstance(reference, list) else []
    return sorted(set(filter(None, letters))) if all(letters) else []


def suits(reference: Any, case: Case) -> bool:
    """Whether several options are right together. A list gives alternatives, unless the question asks for several."""
    if not isinstance(reference, list) and not (isinstance(reference, str) and 1 < len(reference) < 500):
        return False
    options = case.options or split_options(case.prompt)[1]
    if not options or len(_expected(reference, options)) < 2 or re.search(r"\b(?:order|rank|arrange)\b", case.prompt):
        return False
    return isinstance(reference, str) or bool(_ASKS_FOR_SEVERAL.search(case.prompt[:4000]))


def check_choices(attempt: Attempt) -> Verdict:
    options = attempt.options or split_options(attempt.prompt)[1]
    reference = attempt.reference if isinstance(attempt.reference, list) else str(attempt.reference)
    if not (expected := _expected(reference, options) or _expected([reference], options)):
        return unverified(UNSURE, "The reference is not among the options.")
    text = languages.spaced(attempt.text)
    revised = final.second_thought(text)
    if not (got := (revised and _chosen(revised, options)) or _chosen(text, options)):
        return unverified(NO_ANSWER, "The reply does not plainly pick its options.")
    if got == expected:
        return passed(", ".join(got))
    return mismatch(
        ", ".join(got), ", ".join(expected), "extra option" if set(got) - set(expected) else "missing option"
    )


def _chosen(text: str, options: tuple[str, ...]) -> list[str]:
    if len(one_a_line := _ANSWER_LINE.findall(text)) == len(text.splitlines()) > 1:
        return sorted(set(one_a_line))
    listed = [line for line in text.splitlines() if is_labelled(line)]
    marked = final.stated(text)
    if len(listed) > 1 and (not marked or is_labelled(marked)):
        # A line for every option reviews them, and only some wordings tell which are kept.
        kept = [
            line
            for line in listed
            if not RULED_OUT.search(line) and not re.search(r"\b(?:no|false)\b|[✗❌]", line, re.I)
        ]
        is_review = len(kept) == len(options) and not marked
        return [] if is_review else sorted({line.lstrip("*-( ")[0] for line in kept})
    sentences = final.sentences(marked)[:1] if marked and not is_labelled(marked) else [marked] if marked else []
    clauses = (clause for each in sentences or final.main_sentences(text) for clause in _CLAUSE.split(each))
    affirmed = " ; ".join(clause for clause in clauses if not RULED_OUT.search(clause))
    valid = set(ascii_uppercase[: len(options) or 26])
    letters = {letter for run in _LETTERS.findall(affirmed) if set(run) <= valid for letter in run}
    if re.fullmatch(r"\(?[a-z]\)?(?:(?:[, ]|and)+\(?[a-z]\)?)*", affirmed.strip(" .")):
        letters = {letter.upper() for letter in re.findall(r"\b[a-z]\b", affirmed)} & valid
    is_unclear = re.search(r"\bor\b", affirmed) or (not marked and len(final.main_sentences(text)) > 2)
    return [] if is_unclear else sorted(letters or named_letters(affirmed, options))
