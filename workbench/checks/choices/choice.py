"""Checks an answer picked from lettered options."""

import re
from string import ascii_uppercase

from workbench.checks.attempt import NO_ANSWER, UNSURE, Attempt, hedged, mismatch, passed, unverified
from workbench.checks.choices import yesno
from workbench.checks.extract import final, languages
from workbench.checks.extract.phrases import longest_mentions, normal, trigram_share
from workbench.checks.numbers import dates
from workbench.checks.numbers.numerals import as_numeral, sole_value
from workbench.core.records import Case, Verdict

_LABEL = re.compile(r"(?:^|(?<=\s))(?:\(([A-Z])\)|([A-Z])[.):])\s+", re.MULTILINE)
_SECOND_LABEL = re.compile(r"B[.):]")
_LETTER = re.compile(r"[\s*$]*(?:option )?[(\[]?([A-Z])[)\].:]?[\s*$.]*", re.IGNORECASE)
_BARE_LETTER = re.compile(r"[A-J]|\([A-Z]\)")
_LEADING = re.compile(
    r"[\s*_$`\"'{\\(\[「【]*+(?i:(?:the |la |l'|die |a )?(?:option|choice|letter|opción|opção|letra) |la |选项 )?"
    r"[*(\[]*+"
    r"(?:([B-HJ-Z])(?![\w'-])|([AI])(?![\w'-]| (?!or\b|and\b|is\b|because|since)[a-z])|([a-z])(?=[)\]*$.]*$|\)))"
)
_MENTIONED = re.compile(
    r"\(([A-Z])\)|(?i:\b(?:option|choice|it's|is|be|choose|pick|select|with|or)\s)\**([A-Z])\b(?! [a-z]{4})"
)
RULED_OUT = re.compile(r"\b(?:not|incorrect|wrong|eliminate|rule out|ruled out|so is|nor)\b|n't", re.IGNORECASE)
_ALSO = re.compile(r"[)\]*$\s]*+(?:,|/|or|and|&)[\s*$(\[]*(?:or |and )?\(?([A-Z])(?![\w']| [a-z])")
_NONE = re.compile(
    r"\W*(?:(?:none|neither)\b(?:\W*$| of (?:the|these|them)\b| option| \(?[A-Z]\)? nor)"
    r"|(?:that )?there (?:is|are|was) no \w+(?: \w+)?\W*$|no (?:error|answer|option|solution|time)s?\W*$|n/a\W*$)",
    re.IGNORECASE,
)
_ALL = re.compile(r"\W*(?:all|both)(?: of (?:the above|them|the options)| options)?\W*$", re.IGNORECASE)
_OFFERS_NO_PICK = re.compile(
    r"\b(?:none|neither|no|not|all|both|cannot|unknown|ambiguous|uncertain|insufficient|(?:un|in)determin\w+)\b", re.I
)
_TOGETHER = re.compile(r"\b[A-Z]\)?(?:,| and| &) ?(?:and )?\(?[A-Z]\b")
_NO_SUCH = re.compile(r"\(([A-Z])\)")
_BARE_ANSWER = re.compile(r"^The answer is \(([A-Z])\)\.?$", re.MULTILINE)


def split_options(prompt: str) -> tuple[str, tuple[str, ...]]:
    """A prompt that ends in lettered options, as its question and those options."""
    run: list[re.Match[str]] = []
    for label in _LABEL.finditer(prompt) if _SECOND_LABEL.search(prompt) else ():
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
        return _check_unlettered(attempt.text, expected, options)
    if len(letters) > 1 and expected in letters:
        marked = final.stated(attempt.text) or ""
        # "A and B" is a wrong answer, and so is "A or B" where there is no other option.
        is_wrong = len(letters) == len(options) if re.search(r"\bor\b", marked) else _TOGETHER.search(marked)
        return mismatch(", ".join(letters), expected, "several options") if is_wrong else hedged(letters)
    texts = dict(zip(ascii_uppercase, options, strict=False))
    duplicate = expected in texts and texts.get(letters[0]) == texts[expected]
    if letters[0] == expected or duplicate:
        return passed(letters[0])
    return mismatch(", ".join(letters), expected, "wrong option")


def _check_unlettered(text: str, expected: str, options: tuple[str, ...]) -> Verdict:
    """Fails an answer that rejects every option or makes one up, and leaves any other unverified."""
    marked = final.stated(text)
    answer = final.undecorated(final.sentences(marked)[0] if marked else text)
    right = dict(zip(ascii_uppercase, options, strict=False)).get(expected, "")
    if not _OFFERS_NO_PICK.search(" ".join(right.split()[:3])):
        if _NONE.match(answer):
            return mismatch("none of the options", expected, "rejects every option")
        if marked and (_ALL.match(answer) or yesno.is_neither(answer.strip("()"))):
            return mismatch(answer, expected, "no such option")
    if invented := _NO_SUCH.fullmatch(answer):
        return mismatch(invented[1], expected, "no such option")
    if marked and right and _is_unlike(answer.strip("()"), right):
        return mismatch(answer, expected, "no such option")
    return unverified(NO_ANSWER, "The reply picks none of the options.")


def _is_unlike(answer: str, right: str) -> bool:
    """Whether a marked answer can be no way of saying the right option: another number, date or single word."""
    got, wanted = sole_value(answer), sole_value(right)
    if got is not None and wanted is not None:
        return abs(got - wanted) * 20 > abs(wanted) and wanted * 100 != got != wanted / 100
    if dates.is_date(answer) and dates.is_date(right):
        return dates.check_date(Attempt(answer, right)).verdict == "fail"
    is_word = all(re.fullmatch(r"[A-Za-z]{3,}", each) for each in (answer, right))
    return is_word and not trigram_share(normal(answer), normal(right))


def chosen_letters(text: str, options: tuple[str, ...]) -> list[str]:
    text = languages.spaced(text)
    options = tuple(map(languages.spaced, options))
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
    sentences = [sentence for sentence in final.main_sentences(text) if not sentence.endswith("?")]
    if not sentences:
        return []
    reviews_options = sum(map(is_labelled, text.splitlines())) > 1
    for sentence in [sentences[-1]] if reviews_options else [sentences[0], sentences[-1]]:
        reviewed = reviews_options and is_labelled(sentence)
        if not reviewed and not RULED_OUT.search(sentence) and (letters := _picked(sentence, options, named=False)):
            return letters
    clauses = (clause for sentence in sentences for clause in re.split(r"[,;]| but ", sentence))
    affirmed = " ".join(clause for clause in clauses if not RULED_OUT.search(clause))
    return _mentioned(affirmed, options) or named_letters(affirmed, options)


def is_labelled(line: str) -> bool:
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
    return named_letters(final.sentences(span)[0], options)


def _same(answer: str, option: str) -> bool:
    first, second = as_numeral(answer), as_numeral(option)
    if first and second:
        return first.value == second.value
    return answer.casefold() == final.undecorated(option).casefold()


def _mentioned(text: str, options: tuple[str, ...]) -> list[str]:
    letters = (match[1] or match[2] for match in _MENTIONED.finditer(text))
    return list(dict.fromkeys(letter for letter in letters if letter in ascii_uppercase[: len(options) or 26]))


def named_letters(text: str, options: tuple[str, ...]) -> list[str]:
    """Returns the letters of the options whose text the reply repeats."""
    texts = [normal(option) for option in options[: len(ascii_uppercase)]]
    found = longest_mentions(normal(text), texts)
    return [letter for letter, option in zip(ascii_uppercase, texts, strict=False) if option in found]
