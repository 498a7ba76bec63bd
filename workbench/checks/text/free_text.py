"""Checks free text."""

import re

from workbench.checks.attempt import UNSURE, Attempt, mismatch, passed, unverified
from workbench.checks.choices import closed
from workbench.checks.extract import final
from workbench.checks.extract.phrases import mentions, normal, trigram_share
from workbench.checks.numbers.numerals import all_values, sole_value
from workbench.checks.text import unanswerable
from workbench.core.records import Verdict
from workbench.core.text import one_line

_UNRELATED = 0.1  # a reply with less than this share of the reference's trigrams is about something else
_LONGEST_NAME = 6  # words; a longer reference is a statement, which has paraphrases with nothing in common
_JOINING = frozenset(
    ["of", "and", "or", "in", "on", "at", "to", "by", "for", "from", "with", "as", "is", "it", "his", "her", "its"]
)
_ASKS_WHO = re.compile(r"\bwho\b", re.IGNORECASE)
_ASKS_WHERE = re.compile(r"^where\b", re.IGNORECASE)
_ASKS_TO_TRANSLATE = re.compile(
    r"\b(?i:translate)\b|\binto (?:[A-Z][a-z]+(?:ish|ese|ian|an|ch|ic)|Greek|Hindi|Thai)\b|\bthe [A-Z][a-z]+ for\b"
)
_ENDING = "(?:e?s|[\u1100-\u11ff]+)?"  # a plural, or a Korean particle
_BRIEF = 60  # characters
_OPERATOR = re.compile(
    r"[<>≤≥≠=^|]|&&|\w(?: [+*/%] |[*%])[\w(]|\b[a-z\d] ?[-+/] ?[a-z]\b|(?:^| )--?[a-zA-Z]|\w\[|\w\+\+\S|^[!~]\w"
)
_YEARS = re.compile(r"\b(\d{3,4}) ?[-–] ?(\d{2,4})\b|\b(\d\d?)(?:st|nd|rd|th)\scentury|\b(\d{3})0s\b", re.IGNORECASE)
_ONLY_A_TIME = re.compile(r"(?:[A-Za-z]{2,9},?\s){0,3}(?:1\d|20)\d\ds?(?:(?: and | to | ?[-–] ?)\d{2,4})?")
_DENIED = r"\b(?:not|never|isnt|wasnt|arent|nor|neither|rather than|instead of|unlike)(?: \w+)? "


def check_text(attempt: Attempt) -> Verdict:
    """Passes a reply that affirms the reference, fails one that has nothing to do with it, and otherwise abstains."""
    written = str(attempt.reference)
    if _OPERATOR.search(written):
        return _check_formula(attempt.text, written)
    if other := _other_label(final.undecorated(final.stated(attempt.text) or attempt.text), written):
        return unverified(UNSURE, f"The reply holds the reference, but {other}.", one_line(attempt.text, 200))
    if verdict := closed.check_among(attempt):
        return verdict
    span = final.stated(attempt.text) or attempt.text
    answer = one_line(final.undecorated(span), 200)
    if _same_number(answer, written) or _affirms(normal(span), normal(written), normal(attempt.prompt)):
        if _concludes_otherwise(span, written):
            return unverified(UNSURE, "The reply mentions the reference, but its conclusion does not.", answer)
        return passed(written, "The reply gives the reference.")
    if final.pleads_ignorance(attempt.text) or (len(attempt.text) < _BRIEF and unanswerable.says_so(attempt.text)):
        return unverified(UNSURE, "The reply says that it does not know.", answer)
    if _is_another_time(written, attempt.text):
        return mismatch(answer, written, "wrong year")
    if _has_paraphrases(written, span, attempt.prompt) or _related(attempt.text, written, attempt.prompt):
        return unverified(UNSURE, "The reply differs from the reference, but may mean the same.", answer)
    return mismatch(answer, written, "different answer")


def _other_label(answer: str, written: str) -> str | None:
    """Why an answer that holds the reference may be another label than it, if it may."""
    said, reference = normal(answer[: _BRIEF * 5]), normal(written)
    if said == reference or not mentions(said, reference):
        return None
    if re.search(
        rf"\b(?:non|anti|un)[-_ ]{re.escape(written)}\b|^no {re.escape(written)}$", answer[: _BRIEF * 5], re.I
    ):
        return "negated"
    if re.fullmatch(r"\w*_\w*", answer):
        return "as part of a longer name"
    items = [normal(each) for each in re.split(r"[,;|/]", answer[: _BRIEF * 5])]
    # Two or three names that start with the reference are usually a place within its region.
    is_place = written[:1].isupper() and len(items) <= 3 and (len(items) == 2 or reference in (items[0], items[-1]))
    if reference in items and len(items) > 1 and all(len(each.split()) <= 2 for each in items) and not is_place:
        return "among others"
    return None


def _check_formula(text: str, written: str) -> Verdict:
    """Compares code or a condition sign by sign, since `a < 5` and `a > 5` have the same words."""

    def signs(formula: str) -> list[str]:
        return re.findall(r"\w+|\S", final.undecorated(formula).rstrip(";").replace('"', "'"))

    answer = final.short_answer(text)
    blocks = [body for _, body in final.fenced(text)] or re.findall(r"`([^`\n]+)`", text)
    offered = [*blocks[:1], answer, re.split(r"\b(?:is|use|be):?\s|:\s", answer)[-1]]
    if signs(text) == signs(written) or (len(blocks) <= 1 and signs(written) in map(signs, offered)):
        return passed(written, "The reply gives the reference.")
    return unverified(UNSURE, "The reply differs from the reference, but may do the same.", one_line(offered[0], 200))


def _concludes_otherwise(text: str, written: str) -> bool:
    """Whether the reference comes up only in the working, as when the reply weighs it and picks another."""
    *working, last = final.sentences(text[-_BRIEF * 20 :]) or [""]
    return bool(working) and final.concludes(last) and not _affirms(normal(last), normal(written), "")


def _same_number(answer: str, written: str) -> bool:
    value = sole_value(written)
    return value is not None and value == sole_value(answer)


def _affirms(said: str, reference: str, asked: str) -> bool:
    if said.replace(" ", "") == reference.replace(" ", ""):
        return bool(reference)
    phrase = re.escape(stem := reference.removesuffix("s") if len(reference) > 4 else reference) + _ENDING
    if not reference or stem not in said or not re.search(rf"(?<!\S){phrase}(?!\S)", said):
        return False
    echoes_question = mentions(asked, reference) and said.count(reference) < 2 and len(said) > 3 * len(reference)
    denied = rf"{_DENIED}{phrase}\b|\b{phrase} (?:is|was) (?:not|wrong)\b"
    hedged = rf"(?:^|\b(?:either|be|maybe) ){phrase} or | or {phrase}$|\beither (?:\w+ ){{1,3}}or {phrase}\b"
    return not echoes_question and not re.search(f"{denied}|{hedged}", said)


def _has_paraphrases(written: str, answer: str, prompt: str) -> bool:
    """Whether a right answer could have nothing in common with the reference."""
    if not 0 < len(normal(written).split()) <= _LONGEST_NAME or _ASKS_TO_TRANSLATE.search(prompt[: _BRIEF * 5]):
        return True
    if _in_latin_script(written) != _in_latin_script(answer):
        return True
    # Prose can describe a thing in other words, or name a place that lies inside or around the reference.
    described = written[:1].islower() and not _ASKS_WHO.search(prompt)
    return len(answer.split()) > _LONGEST_NAME and (described or bool(_ASKS_WHERE.search(prompt)))


def _in_latin_script(text: str) -> bool:
    return bool(re.search("[a-z0-9]", normal(text)))


def _related(text: str, written: str, prompt: str) -> bool:
    said, reference, asked = normal(text), normal(written), normal(prompt)
    if _abbreviates(text, written) or (written.isupper() and reference in _initials(said)):
        return True
    if all_values(written) & all_values(text) or (reference[0].isdigit() and not all_values(text)):
        return True
    if any(a <= d and c <= b for a, b in _periods(written) for c, d in _periods(text)):
        return True
    # Words that the question supplies say nothing about the answer.
    new = [word for word in reference.split() if not mentions(asked, word)]
    if any(mentions(said, word) for word in new if word not in _JOINING):
        return True
    return not new or trigram_share(said, " ".join(new)) >= _UNRELATED or _share_a_root(said, reference)


def _is_another_time(written: str, text: str) -> bool:
    """Whether the reference only names a time, such as "May 2002", and the reply names none near it."""
    given = _periods(text) if _ONLY_A_TIME.fullmatch(written) else []
    return bool(given) and not any(a <= d + 1 and c <= b + 1 for a, b in _periods(written) for c, d in given)


def _periods(text: str) -> list[tuple[int, int]]:
    """The first and last year of each year, span of years, decade and century in a text."""
    periods = [(int(year), int(year)) for year in re.findall(r"\b\d{3,4}\b", text)]
    for first, last, century, decade in _YEARS.findall(text):
        start = int(first or (f"{int(century) - 1}00" if century else f"{decade}0"))
        periods.append((start, int(first[: -len(last)] + last) if first else start + (99 if century else 9)))
    return periods[:50]


def _abbreviates(text: str, written: str) -> bool:
    """As "in the US" does United States, and CO2 carbon dioxide."""
    said, initials = normal(text), _initials(normal(written))
    is_symbol = text.isupper() and " " not in said and said[:1] == initials[:1]
    return len(initials) > 1 and (is_symbol or mentions(said, initials))


def _initials(phrase: str) -> str:
    return "".join(word[0] for word in phrase.split() if word not in ("of", "and"))


def _share_a_root(said: str, reference: str) -> bool:
    """As France and French do."""
    return " " not in reference and any(word[:2] == reference[:2] for word in said.split()[:2])
