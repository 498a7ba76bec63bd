"""Checks an answer picked from a closed set: lettered options, or yes and no."""

from __future__ import annotations

import re
from string import ascii_uppercase

from workbench.checks import final
from workbench.checks.attempt import NO_ANSWER, UNSURE, Attempt, hedged, mismatch, passed, unverified
from workbench.checks.numerals import as_numeral
from workbench.checks.phrases import mentions, normal
from workbench.core.records import Verdict

_LABEL = re.compile(r"(?:^|(?<=\s))(?:\(([A-Z])\)|([A-Z])[.):])\s+", re.MULTILINE)
_LETTER = re.compile(r"[\s*$]*(?:option )?[(\[]?([A-Z])[)\].:]?[\s*$.]*", re.IGNORECASE)
_LEADING = re.compile(
    r"[\s*_$`\"'{\\(\[]*(?i:option |choice |letter )?[*(\[]*"
    r"(?:([B-HJ-Z])(?![\w'-])|([AI])(?![\w'-]| (?!or\b|and\b|is\b|because|since)[a-z])|([a-z])(?=[)\]*$.]*$|\)))"
)
_MENTIONED = re.compile(
    r"\(([A-Z])\)|(?i:\b(?:option|choice|is|be|choose|pick|select|with|or)\s)\**([A-Z])\b(?! [a-z]{4})"
)
_RULED_OUT = re.compile(r"\b(?:not|incorrect|wrong|eliminate|rule out|ruled out)\b|n't", re.IGNORECASE)
_ALSO = re.compile(r"[)\]*$\s]*(?:,|/|or|and|&)[\s*$(\[]*(?:or |and )?\(?([A-Z])(?![\w']| [a-z])")
_TRUTH = {"yes": True, "true": True, "no": False, "false": False}
_POLAR = re.compile(r"\b(not |n't )?(yes|true|false|no(?!\s+[a-z]))\b", re.IGNORECASE)


def split_options(prompt: str) -> tuple[str, tuple[str, ...]]:
    """A prompt that ends in lettered options, as its question and those options."""
    run: list[re.Match[str]] = []
    for label in _LABEL.finditer(prompt):
        letter = label[1] or label[2]
        if letter == "A":
            run = [label]
        elif run and len(run) < 26 and letter == ascii_uppercase[len(run)]:
            run.append(label)
    if len(run) < 2:
        return prompt, ()
    ends = [*(label.start() for label in run[1:]), len(prompt)]
    options = (prompt[label.end() : end].strip().partition("\n")[0] for label, end in zip(run, ends, strict=True))
    return prompt[: run[0].start()].rstrip(), tuple(options)


def reference_letter(reference: object, options: tuple[str, ...]) -> str | None:
    """The letter of the right option, from a reference that is its letter or its text."""
    text = str(reference).strip()
    letters = ascii_uppercase[: len(options) or 26]
    if (bare := _LETTER.fullmatch(text)) and bare[1].upper() in letters:
        return bare[1].upper()
    for letter, option in zip(letters, options, strict=False):
        if text.casefold() in (form.casefold() for form in (option, f"({letter}) {option}", f"{letter}. {option}")):
            return letter
    return None


def check_choice(attempt: Attempt) -> Verdict:
    options = attempt.options or split_options(attempt.prompt)[1]
    expected = reference_letter(attempt.reference, options)
    if expected is None:
        return unverified(UNSURE, "The reference is none of the options.")
    letters = chosen_letters(attempt.text, options)
    if not letters:
        return unverified(NO_ANSWER, "The reply picks none of the options.")
    if len(letters) > 1 and expected in letters:
        return hedged(letters)
    texts = dict(zip(ascii_uppercase, options, strict=False))
    if letters[0] == expected or texts.get(letters[0], 0) == texts.get(expected, 1):
        return passed(letters[0])
    return mismatch(", ".join(letters), expected, "wrong option")


def chosen_letters(text: str, options: tuple[str, ...]) -> list[str]:
    revised = final.second_thought(text)
    return (revised and _chosen(revised, options)) or _chosen(text, options)


def _chosen(text: str, options: tuple[str, ...]) -> list[str]:
    if (marked := final.stated(text)) is not None:
        # A reply that marks its answer and names no option there has declined to pick one.
        return _picked(marked, options) or _mentioned(marked, options)
    sentences = [sentence for sentence in final.sentences(text) if not sentence.endswith("?")]
    if not sentences:
        return []
    listed = sum(bool(_LABEL.match(line.lstrip("*- "))) for line in text.splitlines()) > 1
    opening = [] if listed or _RULED_OUT.search(sentences[0]) else _picked(sentences[0], options, named=False)
    closing = (
        [] if listed and _LABEL.match(sentences[-1].lstrip("*- ")) else _picked(sentences[-1], options, named=False)
    )
    affirmed = " ".join(part for s in sentences for part in re.split(r"[,;]| but ", s) if not _RULED_OUT.search(part))
    if _RULED_OUT.search(sentences[-1]):
        closing = []
    return opening or closing or _mentioned(affirmed, options) or _named(affirmed, options)


def _picked(span: str, options: tuple[str, ...], named: bool = True) -> list[str]:
    """The letter that opens the span, with any others offered beside it."""
    span = final.undecorated(span)
    if same := [letter for letter, option in zip(ascii_uppercase, options, strict=False) if _same(span, option)]:
        return same[:1] if len(span) > 1 or span.isdigit() else [span.upper()]
    valid = ascii_uppercase[: len(options) or 26]
    if (leading := _LEADING.match(span)) and (letter := (leading[1] or leading[2] or leading[3]).upper()) in valid:
        also = _ALSO.match(span, leading.end())
        return [letter, also[1]] if also and also[1] in valid and also[1] != letter else [letter]
    return _named(final.sentences(span)[0], options) if named and span and not _mentioned(span, options) else []


def _same(answer: str, option: str) -> bool:
    first, second = as_numeral(answer), as_numeral(option)
    return (
        first.value == second.value if first and second else answer.casefold() == final.undecorated(option).casefold()
    )


def _mentioned(text: str, options: tuple[str, ...]) -> list[str]:
    letters = (match[1] or match[2] for match in _MENTIONED.finditer(text))
    return list(dict.fromkeys(letter for letter in letters if letter in ascii_uppercase[: len(options) or 26]))


def _named(text: str, options: tuple[str, ...]) -> list[str]:
    """The options whose text the reply repeats, less those that are only part of another it repeats."""
    said = normal(text)
    found = {k: normal(v) for k, v in zip(ascii_uppercase, options, strict=False) if mentions(said, normal(v))}
    return [k for k, v in found.items() if not any(v != other and mentions(other, v) for other in found.values())]


def as_truth(value: object) -> bool | None:
    return _TRUTH.get(str(value).strip(" .").lower())


def final_truth(text: str) -> list[bool]:
    """The yes or no that the reply comes to, or both when it says both."""
    if (marked := final.stated(text)) and (found := _truths(final.sentences(marked)[0])):
        return found if re.search(r"\bor\b", marked[:16]) else found[:1]
    revised = final.second_thought(text)
    if revised and (found := _truths(revised)):
        return found[-1:]
    if opening := re.match(r"\W*(yes|no|true|false)\b(?!\s+(?:or|and|one|doubt|idea|matter)\b)", text, re.IGNORECASE):
        return [_TRUTH[opening[1].lower()]]
    last = next((s for s in reversed(final.sentences(text)) if _truths(s)), "")
    found = _truths(last)
    return found[-1:] if re.search(r"(?:\bis|=|evaluates to)\W+(?:true|false)\W*$", last, re.IGNORECASE) else found


def _truths(text: str) -> list[bool]:
    values = [_TRUTH[match[2].lower()] != bool(match[1]) for match in _POLAR.finditer(text)]
    return values if len(set(values)) > 1 else values[:1]


def check_yes_no(attempt: Attempt) -> Verdict:
    expected, found = as_truth(attempt.reference), final_truth(attempt.text)
    if expected is None:
        return unverified(UNSURE, "The reference is neither yes nor no.")
    if not found:
        return unverified(NO_ANSWER, "The reply says neither yes nor no.")
    if len(set(found)) > 1:
        return hedged(["yes", "no"])
    said = "yes" if found[0] else "no"
    return passed(said) if found[0] == expected else mismatch(said, attempt.reference, f"wrongly says {said}")
