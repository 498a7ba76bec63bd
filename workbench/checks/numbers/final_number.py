"""Finds the number that a reply gives as its answer."""

import re
from collections.abc import Container
from fractions import Fraction
from functools import lru_cache

from workbench.checks.extract import final, languages
from workbench.checks.numbers import ledgers, units
from workbench.checks.numbers.numerals import Numeral, as_numeral, numerals, plain

_CUE = re.compile(
    r"(?:[=≈:→]|>>|\b(?:is|are|was|were|be|equals?|gets?|got|gives?|makes?|leaves?|totals?|has|have|'s|us)\b"
    r"|\b(?:comes?|equal|amounts?|up) to|\b(?:total|result|balance) of)"
    r"(?:[\s*_$~]|about|approximately|roughly|exactly|now|only|just|therefore)*$",
    re.IGNORECASE,
)
_SETS_SCENE = re.compile(r"\W*[a-z]", re.IGNORECASE)  # an answer that opens with its number means that one
_CHECKS = re.compile(rf"\W*{final.CHECKS}", re.IGNORECASE)
_NOT_AN_ANSWER = re.compile(
    rf"(?:\bnot|n't|\bthan|instead of|\bstep|\bout of|(?<![a-zа-я])(?:{languages.pattern('not')}))[\s*]+$",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(rf" ?(?:{languages.pattern('not_after')})")
_HEADING = re.compile(
    r"(?:^|\A[^\d\n]{1,30}[!.] )[#* ]*(?:here(?:'s| is) (?:my|the) )?(?:answer|solution)\b(?! is\b)[*:]*[ \t]*\n?",
    re.IGNORECASE | re.MULTILINE,
)
_ITEM = re.compile(r"^ *(?:\d\d?[.)]|[-*•]) +(?=\S)", re.MULTILINE)
_GOES_ON = re.compile(r"\W*(?:then|next|after|now|finally|that (?:leaves|gives|makes))\b", re.IGNORECASE)
_NEXT_SECTION = re.compile(
    r"\n(?:#+ |\*\*[^*\n\d]{3,30}\*\*:?\n|\**(?:explanation|working|reasoning|why)\b)", re.IGNORECASE
)
_ALTERNATIVE = re.compile(
    r"[\s*,]*+(?:[a-z]+,? )?or(?: maybe| perhaps| possibly)?[\s*$]+(?:[a-z] ?= ?)?", re.IGNORECASE
)
_MORE, _LESS = "larger|largest|greater|greatest|bigger|biggest|higher|more", "smaller|smallest|less|lower|lowest|fewer"
_COMPARISON = re.compile(rf"[\s*]+is (?:(?P<more>{_MORE})|{_LESS}) than[\s*]+", re.IGNORECASE)
_EXPLANATION = re.compile(
    r"(?<=\d)(\D{0,20}?)(?:(?<![a-z√])\([^()]*\)"
    # After an article it is an English noun, such as "car", and no other language's "because".
    rf"|(?<![a-z])(?<!\bthe )(?<!\ba )(?:because|since|{languages.pattern('because')})(?![a-z]).*)"
)
_OPERATOR = re.compile(r"(?:\*\*)?\s?[-+*/×÷=]\s?[\d$(]")
_WORKING = re.compile(r"=|\d ?[+*×÷] ?[$\d]|\d [-/x] [$\d]")
_MOST_READ = 50


def readings(reply: str, prompt: str, given: Container[Fraction]) -> list[Numeral]:
    """The numbers that could be the final answer, likeliest first. Usually there is one."""
    text = _without_heading(_with_plain_numbers(reply, prompt))
    if (revised := final.second_thought(text)) and _gives_answer(revised):
        text = revised
    return _marked(text, prompt, given) or _unmarked(final.sentences(text), prompt, given)


def _with_plain_numbers(reply: str, prompt: str) -> str:
    return ledgers.with_minus_signs(units.spelt_out(plain(reply)), prompt)


def _without_heading(text: str) -> str:
    """The text without an "Answer" that heads its working, and so marks no answer."""
    if not (heading := _HEADING.search(text)) or _WORKING.search(text, 0, heading.start()):
        return text
    body = text[heading.end() :].lstrip()
    if _ITEM.match(body) and len(_ITEM.findall(body)) > 1:
        return _ITEM.sub("", body)
    first, *rest = final.sentences(_NEXT_SECTION.split(body)[0]) or [""]
    is_plain = (len(first.split()) <= 4 and not _WORKING.search(first)) or re.search(
        r"\*\*[^*]*\d[^*]*\*\*(?<!:\*\*)", first
    )
    if (is_plain and _offered(first) and not final.leads_in(first)) or not any(map(_offered, rest)):
        return text
    # An answer that is explained afterwards is not worked with.
    is_used = any(_WORKING.search(each) or final.concludes(each) or _GOES_ON.match(each) for each in (first, *rest))
    return body if is_used or not _offered(first) or heading[0].endswith("\n") else text


def _gives_answer(text: str) -> bool:
    cued = any(_cued(text, numeral) for numeral in _offered(text))
    return bool(cued or final.stated(text) or as_numeral(text.lstrip(",: ")))


def _marked(text: str, prompt: str, given: Container[Fraction]) -> list[Numeral]:
    marked = final.sentences(final.stated(text) or "")
    span = re.split("[=≈]", _EXPLANATION.sub(r"\1", marked[0]))[-1] if marked else ""
    if not (offered := _offered(span)):
        return []
    cued = [numeral for numeral in offered if _cued(span, numeral)]
    chosen = offered[0]
    if len(offered) > 1 and abs(chosen.value) in given:  # the first may restate the question
        results = [each for each in offered if abs(each.value) not in given] if _SETS_SCENE.match(span) else []
        chosen = (cued or results or [chosen])[-1]
    return _compared(span, prompt) or _with_alternatives(span, chosen)


def _unmarked(sentences: list[str], prompt: str, given: Container[Fraction]) -> list[Numeral]:
    numbered = [sentence for sentence in sentences if _offered(sentence)]
    if len(numbered) > 1:
        numbered = [each for each in numbered if not final.is_aside(each)] or numbered
    if not numbered:
        return []
    in_digits = [each for each in numbered if not all(numeral.in_words for numeral in _offered(each))]
    if in_digits and not final.concludes(numbered[-1]):
        numbered = in_digits
    first, last = numbered[0], numbered[-1]
    found = _compared(last, prompt) or _with_alternatives(last, _likeliest(last, given))
    chosen = found[0]
    checks = [at for at, each in enumerate(sentences[: sentences.index(last)]) if _CHECKS.match(each)]
    if checks and abs(chosen.value) in given and (earlier := _unmarked(sentences[: checks[0]], prompt, given)):
        return earlier  # a check comes back to one of the question's numbers
    stands_alone = len(last) <= len(chosen.text) + 6
    if len(numbered) == 1 or stands_alone or final.concludes(last):
        return found
    # The answer may have come first, with its explanation after it.
    if as_numeral(final.undecorated(first)):
        explained = any(sentence.lstrip("*# ").startswith("Explanation") for sentence in sentences)
        return [_likeliest(first, given), *([] if explained else found)]
    if not _cued(last, chosen) and abs(chosen.value) in given:
        return [_likeliest(numbered[-2], given), *found]
    return found


def _likeliest(sentence: str, given: Container[Fraction]) -> Numeral:
    offered = _offered(sentence)
    if len(offered) == 1:
        return offered[0]
    bracketed = [match.span() for match in re.finditer(r"\([^()]*\)", sentence)]

    def likelihood(numeral: Numeral) -> tuple[bool, ...]:
        bold = sentence[: numeral.start].count("**") % 2 == 1
        operand = bool(_OPERATOR.match(sentence, numeral.end))
        aside = any(start < numeral.start < end for start, end in bracketed)
        return not aside, not operand, bold, _cued(sentence, numeral), not numeral.in_words, numeral.value not in given

    return max(reversed(offered), key=likelihood)


@lru_cache(maxsize=256)
def _offered(text: str) -> tuple[Numeral, ...]:
    def denied(numeral: Numeral) -> bool:
        return bool(_NOT_AN_ANSWER.search(numeral.preceding) or _DENIED_AFTER.match(numeral.following))

    return tuple(numeral for numeral in units.joined(numerals(text)[-_MOST_READ:], text) if not denied(numeral))


def _cued(text: str, numeral: Numeral) -> bool:
    return bool(_CUE.search(text[max(0, numeral.start - 40) : numeral.start]))


def _with_alternatives(text: str, chosen: Numeral) -> list[Numeral]:
    def joined(first: Numeral, second: Numeral) -> bool:
        if first.end > second.start:
            return False
        between = text[first.end : second.start]
        ranged = between.strip() == "and" and "between" in text[: first.start].lower()
        restated = first.percent != second.percent or first.decimals != second.decimals
        return not restated and (ranged or bool(_ALTERNATIVE.fullmatch(between)))

    return [chosen, *(other for other in _offered(text) if joined(chosen, other) or joined(other, chosen))]


def _compared(sentence: str, prompt: str) -> list[Numeral]:
    """In "261 is smaller than 818", the answer depends on which of the two the prompt asked for."""
    found = numerals(sentence)
    if len(found) != 2 or not (comparison := _COMPARISON.fullmatch(sentence[found[0].end : found[1].start])):
        return []
    opposite = _LESS if comparison["more"] else _MORE
    return [found[1] if re.search(rf"\b(?:{opposite})\b", prompt[:4000], re.IGNORECASE) else found[0]]


def is_plain_prose(reply: str) -> bool:
    """Whether the reply neither marks an answer nor works towards one, so that its last number is nothing special."""
    last = final.sentences(reply)[-1]
    marked = final.stated(_without_heading(reply))
    return not (marked or final.second_thought(reply) or _WORKING.search(reply) or final.concludes(last))


def offered_values(reply: str, prompt: str) -> set[Fraction]:
    return {numeral.value for numeral in _offered(_with_plain_numbers(reply, prompt))}
