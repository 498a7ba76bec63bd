"""Checks classification: a reply gives exactly one label of a closed set, or it is an invalid output."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from workbench.checks.attempt import Attempt, failed, hedged, mismatch, passed
from workbench.checks.extract import final
from workbench.core.records import Verdict
from workbench.core.text import one_line

INVALID = "invalid output"
_WORD = re.compile(r"(?<![\w-])-?\d+(?:\.\d+)?(?!\w)|[^\W_]+[+#]*|[^\w\s!-/:-@\[-`{-~“”‘’—–。，、：]")
_NEGATION = re.compile(r"\b(?:not|isn t|is not|wasn t)(?: an?)? ")
_LEAD_IN = re.compile(r".*(?::|=|->|\b(?:is|be|as|it's))\s", re.IGNORECASE | re.DOTALL)
_FIRST_CLAUSE = re.compile(r"[.,;:!(\n]| [-–—] | because ")
_ITEMS = re.compile(r"[,;/|\n]| and | or ")
_ABOUT_LABELS = frozenset(["label", "class", "category", "intent", "sentiment", "answer", "topic", "the"])
_DETERMINER = re.compile(r"\bno(?= +[a-z])", re.IGNORECASE)  # as in "no evidence"
_LONGEST_PHRASE = 3  # words beyond a label, in a reply that is still no sentence


@lru_cache(maxsize=4_096)
def key(label: str) -> str:
    """The label apart from case, punctuation and the way in which it is negated."""
    words = " ".join(_WORD.findall(unicodedata.normalize("NFKC", label[:20_000]).casefold()))
    return _NEGATION.sub("non ", words) or label.strip()


def check_label(attempt: Attempt) -> Verdict:
    reference = str(attempt.reference)
    labels = {key(each): each for each in (*attempt.labels, reference)}
    given = labels_given(attempt.text, labels.keys())
    if not given:
        answer = one_line(final.short_answer(attempt.text), 120)
        return failed(answer, INVALID, f"The reply gives none of the labels: {answer}.")
    named = [labels[each] for each in given]
    if given == [key(reference)]:
        return passed(named[0])
    if len(given) == 1:
        return mismatch(named[0], reference, "wrong label")
    if key(reference) in given and not _listed(final.stated(attempt.text) or attempt.text, labels.keys()):
        return hedged(named)
    return failed(", ".join(named), INVALID, f"The reply gives several labels: {one_line(', '.join(named), 120)}.")


def labels_given(text: str, keys: Collection[str]) -> list[str]:
    """The keys of the labels that a reply gives as its answer."""
    if key(text) in keys:
        return [key(text)]
    span = final.stated(text) or text
    if listed := _listed(span, keys):
        return listed
    lines = [line for line in span.splitlines() if line.strip(" `")] or [span]
    for phrase in (lines[0], lines[-1], _FIRST_CLAUSE.split(lines[0])[0]):
        if found := _alone(phrase, keys):
            return [found]
    if len(key(span).split()) <= _LONGEST_PHRASE + max(len(each.split()) for each in keys) and not _is_sentence(span):
        return []
    return _in_prose(span, keys) or (_in_prose(text, keys) if span is not text and _is_sentence(span) else [])


def _alone(phrase: str, keys: Collection[str]) -> str | None:
    """The label that a phrase consists of, perhaps after a lead-in such as "Sentiment:"."""
    for bare in (key(phrase), key(_LEAD_IN.sub("", phrase[-300:]))):
        for each in (bare, " ".join(word for word in bare.split() if word not in _ABOUT_LABELS)):
            if each in keys:
                return each
    return None


def _listed(span: str, keys: Collection[str]) -> list[str]:
    """The labels, if the span is nothing but several of them."""
    items = [each for part in _ITEMS.split(_LEAD_IN.sub("", span[:2_000])) if (each := key(part.strip("-*•[] ")))]
    return list(dict.fromkeys(items)) if len(items) > 1 and all(each in keys for each in items) else []


def _is_sentence(text: str) -> bool:
    return " " in text.strip() and bool(re.match(r"\W*(?:the|this|that|it|I|they|there|we)\b", text, re.IGNORECASE))


def _in_prose(text: str, keys: Collection[str]) -> list[str]:
    """The labels that prose affirms: in its last sentence to name any if that names one, or else in all of it."""
    sentences = final.main_sentences(final.second_thought(text) or text)[-100:]
    named = [found for each in sentences if (found := _affirmed(key(_DETERMINER.sub("", each)), keys))]
    every = list(dict.fromkeys(each for found in named for each in found))
    if len(every) > 1 and len(named[-1]) == 1 and (named[0] == named[-1] or _concludes(sentences, named[-1][0])):
        return named[-1]
    return every


def _concludes(sentences: list[str], label: str) -> bool:
    return key(sentences[-1]).endswith(label) or bool(
        re.match(r"(?i)\W*(?:so|thus|therefore|overall)\b", sentences[-1])
    )


def _affirmed(said: str, keys: Collection[str]) -> list[str]:
    """The labels in a sentence, the longest first. Where there are two, denying one is giving the other."""
    said, found, denied = f" {said} ", [], []
    for label in sorted((each for each in keys if f" {each} " in said), key=len, reverse=True):
        denial = rf" (?:non|neither|nor|rather than|instead of) {re.escape(label)}(?= )"
        said, denials = re.subn(denial, " |", said)
        denied += [label] if denials else []
        found += [label] if f" {label} " in said else []
        said = said.replace(f" {label} ", " | ")
    return found or ([each for each in keys if each not in denied] if len(keys) == 2 and denied else [])
