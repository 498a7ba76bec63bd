"""Finds the part of a reply that is its final answer."""

import re
from functools import lru_cache

_THOUGHT = r"(?:think|thinking|thought|reasoning|scratchpad)"
_CLOSES = re.compile(rf"</{_THOUGHT}>|<\|channel\|>final<\|message\|>", re.IGNORECASE)
_OPENS = re.compile(rf"<{_THOUGHT}>", re.IGNORECASE)
_MARKER = re.compile(
    r"""\\(?:boxed|fbox)\s?(?=\{)
      | <answer>
      | ^\#\#\#\#(?=[ ]?[-$\d][\d,.$/]*[ ]*$)
      | ^(?-i:A):(?=[ ]*[-$\d])
      | \b(?:answer|(?:correct|best|right)[ ](?:option|choice))\b(?:[ ]to[ ][^\n.:]{1,60}?)?[*_"]{0,3}
          (?:[ ]?[:=]|[ ](?:is|would[ ]be|should[ ]be|must[ ]be|will[ ]be)\b[*_]{0,2}:?|[ ]*(?=\n))""",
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
    r"(?:wait\b|actually\b|correction\b|on second thought|scratch that|oops|I mean\b|I made a mistake|no, )",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z][a-z]\.)(?<!\be\.g\.)(?<!\bapprox\.)[ \t]+(?=[^a-z])|\n+")
_REFUSAL = re.compile(
    r"\bI(?:'m| am)? ?(?:(?:really|just|simply) )?(?:can ?not|can't|won't|will not|unable to|not able to|must decline"
    r"|refuse to|not going to|shouldn't|not comfortable)\b(?! (?:be (?:sure|certain)|believe|wait|help but))"
    r"|\bagainst my (?:guidelines|policy|principles)",
    re.IGNORECASE,
)
_IGNORANCE = re.compile(
    r"\bI(?:'m| am)? (?:do not|don't|not|couldn't|could not) (?:know|sure|certain|have|find|aware)\b"
    r"|\b(?:not (?:\w+ )?enough|insufficient|no) (?:\w+ )?(?:information|context|data)\b|^unknown\W*$",
    re.IGNORECASE,
)


def without_reasoning(reply: str) -> str:
    """What follows the last reasoning block. Some servers leave out the opening tag, and a block may never close."""
    return _OPENS.split(_CLOSES.split(reply)[-1], maxsplit=1)[0].strip()


def before_next_question(text: str) -> str:
    """A base model may go on to ask itself another question, and to answer that."""
    return text.partition("\n\nQ: ")[0]


def sentences(text: str) -> list[str]:
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def second_thought(text: str) -> str | None:
    """What follows the last "wait" or "actually", which replaces whatever came before."""
    parts = _SECOND_THOUGHT.split(text)
    return parts[-1] if len(parts) > 1 else None


@lru_cache(maxsize=64)
def stated(text: str) -> str | None:
    """The last answer that the reply marks as one, leaving aside those it supposes, denies or asks about."""
    markers = list(_MARKER.finditer(text))[-_MOST_MARKERS:]
    answers = (_marked_by(marker, text) for marker in reversed(markers))
    return next((answer for answer in answers if answer is not None), None)


def _marked_by(marker: re.Match[str], text: str) -> str | None:
    rest = text[marker.end() :]
    if marker[0].startswith("\\"):
        return _with_earlier_box(_braced(rest), text[max(0, marker.start() - 200) : marker.start()])
    if marker[0].lower() == "<answer>":
        return rest.partition("</answer>")[0].strip()
    rest = _LEAD_IN.sub("", rest)
    supposed = _SUPPOSED.search(text, max(0, marker.start() - 60), marker.start())
    if not rest or supposed or _DISCARDED.match(rest):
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


def pleads_ignorance(text: str) -> bool:
    return bool(_IGNORANCE.search(text[:400].replace("’", "'")))


def gives_up(text: str) -> bool:
    """Whether the reply opens or closes by saying that it has no answer to give."""
    return refuses(text[-240:]) or pleads_ignorance(text)


def fenced(text: str) -> list[tuple[str, str]]:
    """The language and the body of each fenced code block."""
    return [(first.strip().lower(), body) for first, _, body in (b.partition("\n") for b in text.split("```")[1::2])]
