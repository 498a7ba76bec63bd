"""Finds where a reply that has answered starts on a task or a document of its own making."""

import re
from functools import lru_cache

from workbench.checks.extract import final, givens

# Another speaker's turn, or the opening of another prompt.
_TURN = re.compile(
    r"\[INST\]|<<SYS>>|[#* ]{0,5}(?:student|user|human|customer|system|person \w|interviewer)\**(?::|$)"
    r"""|<(?:question|problem|user)>|\{ ?"(?:question|problem|prompt|instruction|input)":"""
    r"|you are an? (?:\w+ ){0,2}assistant|the following are multiple|below is an instruction",
    re.IGNORECASE,
)
# The next part of a worksheet, a textbook or a web page.
_TITLE = re.compile(
    r"[#*\[ ]{0,6}(?:(?P<kind>q|question|problem|exercise|example|quiz|task|chapter|lesson|unit|worksheet) ?#?\d+\b"
    r"|(?:next|new|another|bonus|related|similar|more|practice|follow-up) (?:question|problem|exercise|example)s?\b"
    r"\W*(?::|$)|(?:exercises|homework|your turn|people also ask|comments)\W*(?::|$)"
    r"|(?:now,? )?try (?:these|this one|it yourself)|posted (?:on|by)\b|copyright\b|©)",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"^[#* ]{0,5}\(?\d{1,3}[.)]\**\s+")
_COMMANDS = re.compile(r"(?:find|solve|simplify|calculate|compute|evaluate|determine|convert|write|factor)\b", re.I)
# A question that the reply puts to itself as it thinks.
_OWN_VOICE = re.compile(r"\W*(?:so|but|wait|hmm|now|then|next|why|and)\b|.*\b(?:I|we|let)\b", re.IGNORECASE)
_GREETS = re.compile(r"\W*(?:ok|okay|sure|alright|certainly|of course|hi|hello|well|\w+ question)\b", re.IGNORECASE)
_REFERS_BACK = re.compile(r"\b(?:them|those|that|these)\W*$|\bof (?:them|those|that|these)\b", re.IGNORECASE)
_OPTION = re.compile(r"\(?[AB][.)] +(.+)")
_CODE = re.compile(r"```[a-z]|(?:def|class) \w+[(:]|import \w+$|#include\b|<!DOCTYPE")
_MAY_MARK = re.compile(r"answer|boxed|correct|####")
_SHORT = 40  # characters
_BARE, _PROSE = 3, 8  # words
_MOST_LINES = 60


def start_of_new_task(text: str, prompt: str) -> int | None:
    """Where the reply leaves the question behind, if it does."""
    return min(filter(None, (_by_line(text, prompt), _by_likeness(text, prompt))), default=None)


def _by_likeness(text: str, prompt: str) -> int | None:
    """Where the prompt's question is put again with other numbers."""
    question = next(filter(givens.FIGURE.search, reversed(final.sentences(prompt[-300:]))), "")
    parts = givens.FIGURE.split(question)
    if not _asks(question) or len(parts[0]) < 3 or parts[0] not in text:
        return None
    for again in re.finditer(f"(?>{givens.FIGURE.pattern})".join(map(re.escape, parts)), text):
        before = text[: again.start()].strip()
        has_answered = before and not final.leads_in(before) and "?" not in before and not _GREETS.match(before)
        if again[0] != question and has_answered and not _returns(text[again.end() :], question):
            return again.start()
    return None


def _asks(sentence: str) -> bool:
    return sentence.rstrip("*").endswith("?") or bool(_COMMANDS.match(sentence))


def _returns(rest: str, prompt: str) -> bool:
    """Whether the reply corrects itself, or closes on the question's own numbers, so that it never left it."""
    given, closing = set(givens.figures(prompt)), " ".join(final.sentences(rest)[-1:])
    return bool(final.second_thought(rest) or (given and given < set(givens.figures(closing))))


def _by_line(text: str, prompt: str) -> int | None:
    """Where the first line is that opens a turn, a title, a task or a document."""
    lines = list(re.finditer(r"\S[^\n]*", text))[:_MOST_LINES]
    for at, line in enumerate(lines[1:], start=1):
        before, following = text[: line.start()].strip(), [each[0] for each in lines[at + 1 : at + 3]]
        if final.leads_in(lines[at - 1][0].strip("* ")) or before.endswith("?"):
            continue
        if _TURN.match(line[0]) and not any(_TURN.match(each[0]) for each in lines[:at]):
            return line.start()
        is_new = (
            _is_title(line[0], before, prompt)
            or _poses_task(line[0], before, prompt)
            or _offers_options(line[0], following, prompt)
            or _is_document(text[line.start() :], before, prompt)
        )
        if is_new and not _returns(text[line.start() :], prompt):
            return line.start()
    return None


@lru_cache(maxsize=4)
def _is_settled(before: str) -> bool:
    """Whether the reply so far is a bare answer, or closes by marking one."""
    is_bare = len(before) < _SHORT and not re.search(r"[=?\n]|^#|^\*\*\D+\*\*$", before)
    closing = before[-200:]
    return (is_bare and not _GREETS.match(before)) or (
        bool(_MAY_MARK.search(closing.lower())) and final.stated(closing) is not None
    )


def _has_result(before: str, prompt: str) -> bool:
    return _is_settled(before) or bool(set(givens.figures(_NUMBERING.sub("", before))) - givens.values(prompt))


def _is_title(line: str, before: str, prompt: str) -> bool:
    if not (title := _TITLE.match(line)) or title[0].strip("#*[ ").lower() in prompt.lower():
        return False
    is_own_layout = title["kind"] and re.search(rf"(?im)^\W*{title['kind']} ?#?\d", before)
    return not is_own_layout and _has_result(before, prompt)


def _poses_task(line: str, before: str, prompt: str) -> bool:
    """Whether the line sets a task with inputs of its own. A step that a reply sets itself uses what it has."""
    sentences = final.sentences(_NUMBERING.sub("", line[:600]))
    asks = [at for at, each in enumerate(sentences) if _asks(each)]
    if not asks or _OWN_VOICE.match(task := " ".join(sentences[: asks[0] + 1])) or task.rstrip("*").endswith(":"):
        return False
    if task in prompt or _REFERS_BACK.search(task) or "?" in before or not _has_result(before, prompt):
        return False
    inputs, asked = set(givens.figures(task)), givens.values(prompt)
    results = set(givens.figures(before)) - asked
    is_reworded = any(task.split()[:3] == each.split()[:3] for each in final.sentences(prompt)[-8:])
    if _is_settled(before) and (is_reworded or (not inputs and givens.topics(task).isdisjoint(givens.topics(prompt)))):
        return is_reworded or len(givens.topics(task)) > 1
    if inputs & results or ("=" in task.partition("?")[0] and "=" not in prompt):
        return False
    has_story = asks[0] > 0 and givens.topics(task) - givens.topics(prompt + before)
    return bool(inputs - asked) and bool(is_reworded or has_story or _is_settled(before))


def _offers_options(line: str, following: list[str], prompt: str) -> bool:
    """Whether the line is the stem of a question whose options are not the prompt's."""
    options = [option[1] for each in following if (option := _OPTION.match(each))]
    own = givens.topics(" ".join(_OPTION.findall(prompt)))
    is_new = len(options) == 2 and all(len(each) < _SHORT for each in options) and not all(e in prompt for e in options)
    return bool(own and is_new and not line.rstrip("* ").endswith((":", ".")) and len(line.split()) > 3)


def _is_document(rest: str, before: str, prompt: str) -> bool:
    """Whether the rest is code or prose that has nothing to do with the question."""
    if not _is_settled(before) or _NUMBERING.match(before) or final.stated(rest):
        return False
    if len(before.split()) > _BARE and not final.stated(before) and not rest.startswith("---"):
        return False  # a short sentence may be only the first step
    if _CODE.match(rest):
        return True
    so_far = f"{prompt} {before}"
    is_unrelated = givens.topics(rest).isdisjoint(givens.topics(so_far))
    shares_numbers = set(givens.figures(rest)) & givens.values(so_far)
    is_prose = len(rest.split()) >= _PROSE and "=" not in rest
    return is_prose and is_unrelated and not shares_numbers and bool(givens.figures(before))
