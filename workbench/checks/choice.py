"""Checks an answer picked from lettered options."""

import re
from string import ascii_uppercase

from workbench.checks import final
from workbench.checks.attempt import NO_ANSWER, UNSURE, Attempt, hedged, mismatch, passed, unverified
from workbench.checks.numerals import as_numeral
from workbench.checks.phrases import longest_mentions, normal
from workbench.core.records import Case, Verdict

_LABEL = re.compile(r"(?:^|(?<=\s))(?:\(([A-Z])\)|([A-Z])[.):])\s+", re.MULTILINE)
_LETTER = re.compile(r"[\s*$]*(?:option )?[(\[]?([A-Z])[)\].:]?[\s*$.]*", re.IGNORECASE)
_BARE_LETTER = re.compile(r"[A-J]|\([A-Z]\)")
_LEADING = re.compile(
    r"[\s*_$`\"'{\\(\[]*+(?i:option |choice |letter )?[*(\[]*+"
    r"(?:([B-HJ-Z])(?![\w'-])|([AI])(?![\w'-]| (?!or\b|and\b|is\b|because|since)[a-z])|([a-z])(?=[)\]*$.]*$|\)))"
)
_MENTIONED = re.compile(
    r"\(([A-Z])\)|(?i:\b(?:option|choice|it's|is|be|choose|pick|select|with|or)\s)\**([A-Z])\b(?! [a-z]{4})"
)
_RULED_OUT = re.compile(r"\b(?:not|incorrect|wrong|eliminate|rule out|ruled out|so is|nor)\b|n't", re.IGNORECASE)
_ALSO = re.compile(r"[)\]*$\s]*+(?:,|/|or|and|&)[\s*$(\[]*(?:or |and )?\(?([A-Z])(?![\w']| [a-z])")
_TRUTH = {"yes": True, "true": True, "no": False, "false": False}
_NONE = re.compile(r"\W*(?:none|neither)\b(?:\W*$| of (?:the|these|them)\b| option)", re.IGNORECASE)
_NO_SUCH = re.compile(r"\(([A-Z])\)")
_BARE_ANSWER = re.compile(r"^The answer is \(([A-Z])\)\.?$", re.MULTILINE)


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


def suits(answer: str, case: Case) -> bool:
    """Whether the reference is one of the case's options, or a bare letter."""
    options = case.options or split_options(case.prompt)[1]
    return bool(reference_letter(answer, options) and (options or _BARE_LETTER.fullmatch(answer)))


def check_choice(attempt: Attempt) -> Verdict:
    options = attempt.options or split_options(attempt.prompt)[1]
    expected = reference_letter(attempt.reference, options)
    if expected is None:
        return unverified(UNSURE, "The reference is none of the options.")
    letters = chosen_letters(attempt.text, options)
    if not letters:
        return _check_unlettered(final.stated(attempt.text) or attempt.text, expected, options)
    if len(letters) > 1 and expected in letters:
        return hedged(letters)
    texts = dict(zip(ascii_uppercase, options, strict=False))
    duplicate = expected in texts and texts.get(letters[0]) == texts[expected]
    if letters[0] == expected or duplicate:
        return passed(letters[0])
    return mismatch(", ".join(letters), expected, "wrong option")


def _check_unlettered(answer: str, expected: str, options: tuple[str, ...]) -> Verdict:
    """Fails an answer that rejects every option or makes one up, and leaves any other unverified."""
    right_option = dict(zip(ascii_uppercase, options, strict=False)).get(expected, "")
    if _NONE.match(answer) and not re.search(r"\b(?:none|neither|no)\b", right_option, re.IGNORECASE):
        return mismatch("none of the options", expected, "rejects every option")
    if invented := _NO_SUCH.fullmatch(final.undecorated(answer)):
        return mismatch(invented[1], expected, "no such option")
    return unverified(NO_ANSWER, "The reply picks none of the options.")


def chosen_letters(text: str, options: tuple[str, ...]) -> list[str]:
    if not _BARE_ANSWER.sub("", text).strip():
        # With nothing between the answers, none of them is a correction of another.
        answered = list(dict.fromkeys(reversed(_BARE_ANSWER.findall(text))))
        if len(answered) > 1:
            return answered
    revised = final.second_thought(text)
    return (revised and _chosen(revised, options)) or _chosen(text, options)


def _chosen(text: str, options: tuple[str, ...]) -> list[str]:
    if (marked := final.stated(text)) is not None:
        # A reply that marks its answer and names no option there has declined to pick one.
        return _picked(marked, options) or _mentioned(marked, options)
    sentences = [sentence for sentence in final.sentences(text) if not sentence.endswith("?")]
    if not sentences:
        return []
    reviews_options = sum(map(_is_labelled, text.splitlines())) > 1
    for sentence in [sentences[-1]] if reviews_options else [sentences[0], sentences[-1]]:
        reviewed = reviews_options and _is_labelled(sentence)
        if not reviewed and not _RULED_OUT.search(sentence) and (letters := _picked(sentence, options, named=False)):
            return letters
    clauses = (clause for sentence in sentences for clause in re.split(r"[,;]| but ", sentence))
    affirmed = " ".join(clause for clause in clauses if not _RULED_OUT.search(clause))
    return _mentioned(affirmed, options) or _named(affirmed, options)


def _is_labelled(line: str) -> bool:
    return bool(_LABEL.match(line.lstrip("*- ")))


def _picked(span: str, options: tuple[str, ...], named: bool = True) -> list[str]:
    """The letter that opens the span, with any others offered beside it."""
    span = final.undecorated(span)
    if same := [letter for letter, option in zip(ascii_uppercase, options, strict=False) if _same(span, option)]:
        return same[:1] if len(span) > 1 or span.isdigit() else [span.upper()]
    valid = ascii_uppercase[: len(options) or 26]
    if (leading := _LEADING.match(span)) and (letter := (leading[1] or leading[2] or leading[3]).upper()) in valid:
        also = _ALSO.match(span, leading.end())
        return [letter, also[1]] if also and also[1] in valid and also[1] != letter else [letter]
    if not named or not span or _mentioned(span, options):
        return []
    return _named(final.sentences(span)[0], options)


def _same(answer: str, option: str) -> bool:
    first, second = as_numeral(answer), as_numeral(option)
    if first and second:
        return first.value == second.value
    return answer.casefold() == final.undecorated(option).casefold()


def _mentioned(text: str, options: tuple[str, ...]) -> list[str]:
    letters = (match[1] or match[2] for match in _MENTIONED.finditer(text))
    return list(dict.fromkeys(letter for letter in letters if letter in ascii_uppercase[: len(options) or 26]))


def _named(text: str, options: tuple[str, ...]) -> list[str]:
    """Returns the letters of the options whose text the reply repeats."""
    texts = [normal(option) for option in options[: len(ascii_uppercase)]]
    found = longest_mentions(normal(text), texts)
    return [letter for letter, option in zip(ascii_uppercase, texts, strict=False) if option in found]


def as_truth(value: object) -> bool | None:
    return _TRUTH.get(str(value).strip(" .").lower())
