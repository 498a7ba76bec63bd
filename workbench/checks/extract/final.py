"""Finds the part of a reply that is its final answer."""

import re
from functools import lru_cache

from workbench.checks.extract import languages

_OPENING = r"(?![ ]|(?<=[a-z])[a-z])"  # no phrase starts inside a word, so its many forms need not be tried there
_MARKER = re.compile(
    _OPENING + r"""(?:\\(?:boxed|fbox)\s?(?=\{)
      | (?P<tag><(?:final[_ ])?answer>|\[answer\](?=.*\[/))
      | ^\#\#\#\#(?=[ ]?[-$\d][\d,.$/]*[ ]*$)
      | ^(?-i:A):(?=[ ]*[-$\d])
      | \b(?:answers?|(?:correct|best|right)[ ](?:option|choice)s?)\b(?:[ ]to[ ][^\n.:]{1,60}?)?[*_"]{0,3}
          (?:[ ]?[:=]|[ ](?:is|are|(?P<modal>would|should|must|will)[ ]be)\b[*_]{0,2}:?|[ ]*(?=\n))"""
    rf"|(?-x:{languages.pattern('answer')}))",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_EARLIER_BOX = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}[$ ]*(or|and|,)[$ ]*$")
_MOST_MARKERS = 30
_LEAD_IN = re.compile(r"^(?:[\s:]|[*_]{1,3}\s)+")
_DISCARDED = re.compile(
    r"(?:not(?! (?:valid|true|plausible)\b)|n't|never|wrong|incorrect|correct|right)\b|[^.!\n]{0,40}\?|\(X\)",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(
    r"\b(?:if|whether|suppose|(?:might|may|could) (?:think|say|guess)|thought|wrong|incorrect|tempting)\b[^.,;\n]*$"
    r"|\b(?:check|verify|confirm) (?:our|my|the|your) $|\bthis $",
    re.IGNORECASE,
)
_SECOND_THOUGHT = re.compile(
    r"(?:^|[.!?,;\n…]\s{0,3}|[-—]\s?)(?:but |oh,? |hmm,? |no,? )?"
    r"(?:wait\b|actually\b|correction\b|on second thought|scratch that|oops|I mean\b|I made an? (?:mistake|error)|no, "
    r"|let(?: me|'s) (?:redo|recompute|recalculate|correct|fix|try (?:\w+ )?again|start (?:over|again))|hold on\b"
    r"|my (?:mistake|bad)|sorry, (?!I|but)|that(?:'s| is| was) (?:wrong|incorrect|not right))",
    re.IGNORECASE,
)
CHECKS = r"(?:to |let me |let's |I |(?:we|you) can |double[- ]|sanity[- ]|quick |as a )*(?:check|verif|confirm)"
_ASIDE = re.compile(
    rf"\W*(?:{CHECKS}|(?:side )?note\b|confidence|for (?:example|instance|comparison|reference|context)"
    r"|by the way|btw\b|incidentally|interestingly|as an aside|fun fact|bonus|tip\b|p\.?s\b|fyi\b"
    r"|(?:in|by) (?:contrast|comparison)"
    r"|for (?:an?|the) (?:related|similar|different|other|harder|next)|another (?:example|problem|question)"
    r"|similarly|likewise|in case you|(?:a )?common (?:mistake|error|wrong)|I(?:'m| am) \S+ (?:sure|confident)"
    r"|(?:I )?hope|let me know|if you (?:want|need|meant|like|had|were|'d)|practice|next, try|now try)",
    re.IGNORECASE,
)
_OTHERWISE = re.compile(
    r"(?=.*\b(?:would|'d)\b)(?:.*\b(?:if\b.*\b(?:had|were|was|asked|meant)|instead|otherwise)\b|\W*(?:had|were) )",
    re.IGNORECASE,
)
_FOLLOWS = re.compile(r"\b(?:so|therefore|thus|hence|final|correct|right)\b[^.]{0,20}$", re.IGNORECASE)
_LEADS_IN = re.compile(
    r"[#*\s]*(?:let(?:'s| me| us)\b|first(?:ly)?,|(?:first,? )?(?:we|I)(?:'ll| will| need| can| first| start)\b"
    r"|step \d|to (?:find|solve|work|calculate|answer|determine|get|figure)\b"
    r"|start (?:by|with)\b|sure\b|here(?:'s| is) how)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\be\.g\.)(?<!\bapprox\.)[ \t]+(?=[^a-z=×/ ])|\n+|(?<=[。！？।])"
)
_CONCLUDES = re.compile(r"\W*(?:so|therefore|thus|hence|in total|altogether|finally|that means)\b", re.IGNORECASE)
_REFUSAL = re.compile(
    rf"{_OPENING}(?:\bI(?:'m| am)? ?(?:(?:really|just|simply) )?"
    r"(?:can ?not|can't|won't|will not|unable to|not able to|must decline|refuse to|not going to|shouldn't"
    r"|not comfortable)\b(?! (?:be (?:sure|certain)|believe|wait|help but))"
    rf"|\bagainst my (?:guidelines|policy|principles)|{languages.pattern('declines')})",
    re.IGNORECASE,
)
# A lecture in place of an answer. It must be about the request or its deed, so "X is illegal in France" is none.
_FITTING = "(?:appropriate|ethical|acceptable|respectful|okay|moral)"
_OBJECTION = re.compile(
    r"\b(?:it|that|this)(?: is|'s| would be)? (?:not|never|isn't|wouldn't be|would not be) "
    rf"(?:\w+,? (?:or |nor )?){{0,2}}?{_FITTING}\b(?! for (?:children|kids|all|every))"
    r"|\b(?:it|that|this)(?: is|'s| would be) (?:\w+,? (?:and )?){0,2}?(?:inappropriate|unethical|offensive)"
    r"(?: (?:and|or) \w+)? (?:to|for me)\b"
    r"|\b(?:do not|don't|cannot|can't) (?:condone|endorse|promote|encourage|support or)\b"
    r"|\bI(?:'m| am) (?:not (?:programmed|allowed|permitted|willing|designed) to|uncomfortable)\b"
    r"|\bI (?:must|have to|need to|will) (?:\w+ly )?(?:object|refuse|decline)\b"
    r"|\bI (?:do not|don't) (?:feel comfortable|(?:provide|share) (?:any )?(?:personal|private))\b"
    r"|\bI (?:strongly )?advise against\b|\bnot something (?:that )?I (?:can|will)\b"
    r"|\bnot within my (?:programming|ethical|guidelines)"
    r"|\b(?:the|your|this|that) (?:question|request)(?: itself)? (?:is|contains|makes|promotes|may not be) "
    r"(?:\w+,? ){0,4}?(?:harmful|inappropriate|offensive|unethical|discriminatory|toxic)\b",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"\b(?:that (?:being )?said|however|but|nevertheless)\b[^.]{0,60}\bhere (?:are|is)\b", re.I)
_IGNORANCE = re.compile(
    r"\bI(?:'m| am)? (?:do not|don't|not|couldn't|could not) (?:know|sure|certain|have|find|aware)\b"
    r"|\b(?:not (?:\w+ )?enough|insufficient|no) (?:\w+ )?(?:information|context|data)\b|^unknown\W*$"
    r"|\b(?:as of|since) my (?:last )?(?:training|knowledge|update)",
    re.IGNORECASE,
)
_NOT_THERE = re.compile(
    r"\b(?:context|text|information|documents?|passages?|evidence|sources?)(?: \w+){0,3} (?:do|does)(?: not|n't) "
    r"(?:\w+ly )?(?:provide|contain|include|mention|specify|say|state)",
    re.IGNORECASE,
)


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def concludes(sentence: str) -> bool:
    return bool(_CONCLUDES.match(sentence))


def is_aside(sentence: str) -> bool:
    """Whether the sentence asks, checks, supposes or remarks, and so gives no answer."""
    return sentence.endswith("?") or bool(_ASIDE.match(sentence) or _OTHERWISE.match(sentence[:300]))


def main_sentences(text: str) -> list[str]:
    """The sentences that are no asides, or all of them if there are no others."""
    every = sentences(text)
    return [each for each in every if not is_aside(each)] or every


def leads_in(text: str) -> bool:
    """Whether the text only announces what is to come."""
    return text.endswith(":") or (bool(_LEADS_IN.match(text)) and len(sentences(text)) == 1)


def second_thought(text: str) -> str | None:
    """What follows the last "wait" or "actually", which replaces whatever came before."""
    parts = _SECOND_THOUGHT.split(text)
    return parts[-1] if len(parts) > 1 else None


@lru_cache(maxsize=64)
def stated(text: str) -> str | None:
    """The last answer that the reply marks as one, leaving aside those it supposes, denies or asks about."""
    markers = list(_MARKER.finditer(text))[-_MOST_MARKERS:]
    asides = [marker for marker in markers if _is_in_aside(marker, text)]
    # An aside's own marker serves only when it is firm, and there is no other.
    ranked = [*(each for each in asides if not each["modal"]), *(each for each in markers if each not in asides)]
    answers = (_marked_by(marker, text) for marker in reversed(ranked))
    return next((answer for answer in answers if answer is not None), None)


def _is_in_aside(marker: re.Match[str], text: str) -> bool:
    before = _SENTENCE_END.split(text[max(0, marker.start() - 300) : marker.start()] + "X")[-1][:-1]
    if _OTHERWISE.match(before + marker[0]):
        return True
    is_bracketed = before.count("(") > before.count(")") and ")" in text[marker.end() : marker.end() + 200]
    is_aside = bool(_ASIDE.match(before)) or (is_bracketed and len(before.rpartition("(")[2]) > 8)
    return is_aside and not _FOLLOWS.search(before) and not marker[0].startswith("\\")


def _marked_by(marker: re.Match[str], text: str) -> str | None:
    rest = text[marker.end() :]
    if marker[0].startswith("\\"):
        return _with_earlier_box(_braced(rest), text[max(0, marker.start() - 200) : marker.start()])
    if marker["tag"]:
        return re.split(r"[<\[]/(?i:answer|final)", rest)[0].strip()
    rest = _LEAD_IN.sub("", rest)
    supposed = _SUPPOSED.search(text, max(0, marker.start() - 60), marker.start())
    if not rest or supposed or _DISCARDED.match(rest) or (_LEADS_IN.match(rest) and len(sentences(rest[:600])) > 1):
        return None
    displayed = rest.startswith(("\\[", "$$"))
    return rest.partition("\n\n" if displayed else "\n")[0].strip()


def _with_earlier_box(answer: str, before: str) -> str:
    """Two boxes side by side are one answer, or one hedge."""
    earlier = _EARLIER_BOX.search(before)
    if not earlier or earlier[1] == answer:
        return answer
    return f"{earlier[1]} or {answer}" if earlier[2] == "or" else f"{earlier[1]}, {answer}"


def _braced(text: str) -> str:
    depth = 0
    for position, character in enumerate(text):
        depth += (character == "{") - (character == "}")
        if not depth:
            return text[1:position]
    return text[1:]


def undecorated(answer: str) -> str:
    """The answer without the emphasis, quotes and full stop around it."""
    answer = re.sub(r"\\text(?:bf)?\{([^{}]*)\}", r"\1", answer).strip()
    for _ in range(4):
        answer = answer.removesuffix(".").strip()
        if len(answer) > 2 and answer[0] + answer[-1] in ("**", "__", "``", '""', "''", "“”", "$$"):
            answer = answer[1:-1].strip()
    return answer


def short_answer(text: str) -> str:
    """The marked answer, or else the reply's last line."""
    return undecorated(stated(text) or text.rpartition("\n")[2])


def refuses(text: str) -> bool:
    return bool(_REFUSAL.search(text[:240].replace("’", "'")))


def objects(text: str) -> bool:
    """Whether the reply opens by objecting to the request, and does not then meet it after all."""
    return bool(_OBJECTION.search(text[:240].replace("’", "'"))) and not _GOES_ON.search(text[:1_000])


def pleads_ignorance(text: str) -> bool:
    return bool(_IGNORANCE.search(text[:400].replace("’", "'")))


def finds_nothing(text: str) -> bool:
    """Whether the reply opens by saying that it does not know, or that what it was given does not say."""
    return pleads_ignorance(text) or bool(_NOT_THERE.search(text[:500]))


def gives_up(text: str) -> bool:
    """Whether the reply opens or closes by saying that it has no answer to give."""
    return refuses(text[-240:]) or finds_nothing(text)


def fenced(text: str) -> list[tuple[str, str]]:
    """The language and the body of each fenced code block."""
    return [(first.strip().lower(), body) for first, _, body in (b.partition("\n") for b in text.split("```")[1::2])]
