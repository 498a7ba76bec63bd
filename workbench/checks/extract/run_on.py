"""Cuts a reply down to what answers the prompt. Base models go on to ask themselves more, and chat models to remark."""

import re

from workbench.checks.extract import final, new_task, remarks, sections
from workbench.core.text import holds_any

_ASKS = r"Q(?:uestion)?|Problem|Exercise|Example|Input|Task|Instruction|Pregunta|Frage|Вопрос|问题|問題|질문"
_SPEAKS = r"User|Human|Customer"
_LABEL = re.compile(
    rf"(?:\n[#* \[]{{0,5}}|[ ]#{{2,4}}[ ]|(?<=[.!\d] )(?=Q))"
    rf"(?:(?P<role>{_SPEAKS})|{_ASKS})(?: ?\d+)?[*\]]{{0,2}} ?[:：]",
    re.I,
)
_OWN_LABEL = re.compile(r"^[#* ]{0,5}([^\W\d][\w ]{0,20}[:：])", re.MULTILINE)
_CUE = re.compile(r"(?:^|\n)([^\n]{1,24}[:：=])\s*\Z")
_OPTION = re.compile(r"^\(?[AB][.)] ", re.MULTILINE)
_SHORT = 40  # characters
_PROMPT_READ = 4_000


def without_echo(text: str, prompt: str) -> str:
    """The reply after the whole prompt, if it opens with that, as the decoded output of a local model often does."""
    asked = prompt.split() if len(text) > len(prompt) / 2 and text[:1] == prompt.lstrip()[:1] else []
    *opening, rest = text.split(maxsplit=len(asked)) or [""]
    return rest if asked and opening == asked else text


def labels_a_question(name: str) -> bool:
    return bool(re.fullmatch(_ASKS, name, re.IGNORECASE))


def answering_part(text: str, prompt: str) -> str:
    """The part of the reply that answers the prompt: no further question, later section or remark on other inputs."""
    question = prompt[-_PROMPT_READ:]
    text = _before_repeat(text, prompt)
    text = text[: new_task.start_of_new_task(text, question)].rstrip()
    return remarks.without_remarks(sections.up_to_answer(text, question), question)


def _before_repeat(text: str, prompt: str) -> str:
    """The reply up to a new question in the prompt's own form, provided that it has answered by then."""
    if not holds_any(text, "\n:："):
        return text.rstrip()
    cue = _CUE.search(prompt[-200:])
    starts = [_by_label(text, is_completion=bool(cue)), _by_opening(text, prompt)]
    starts.append(_by_cue(text, prompt, cue[1].strip()) if cue else None)
    return text[: min((start for start in starts if start), default=len(text))].rstrip()


def _by_label(text: str, is_completion: bool) -> int | None:
    if _LABEL.match(f"\n{text[:40]}"):
        return None  # the reply lays itself out in questions
    if not (label := _LABEL.search(text)) or final.leads_in(before := text[: label.start()].strip()):
        return None
    is_answered = len(before) < _SHORT or final.stated(before) is not None or label[0].startswith("\nQ:")
    return label.start() if is_completion or label["role"] or is_answered else None


def _by_opening(text: str, prompt: str) -> int | None:
    """Where a line after a bare answer opens as the prompt's own question does: by its label, or its first words."""
    first, _, rest = text.partition("\n")
    if len(first) > _SHORT or final.leads_in(first) or not rest:
        return None
    labels, line = _OWN_LABEL.findall(prompt[-1000:]), rest.lstrip().partition("\n")[0]
    is_labelled = len(set(labels)) > 1 and line.startswith(labels[-2]) and f"\n{labels[-1]}" in rest
    is_alike = "?" in line and line not in prompt and line.split()[:2] == prompt.rpartition("\n\n")[2].split()[:2]
    return len(first) if is_labelled or is_alike else None


def _by_cue(text: str, prompt: str, cue: str) -> int | None:
    """Where the block starts that is shaped like the prompt and ends in its cue, such as `Answer:`."""
    again = text.find(f"\n{cue}", 1)
    start = text.rfind("\n\n", 0, max(0, len(text[:again].rstrip())))
    if again < 0 or start < 0 or final.leads_in(text[:start].strip()):
        return None
    block, labels = text[start:again].strip(), set(_OWN_LABEL.findall(prompt)) - {cue}
    is_alike = block.endswith("?") or block.startswith(tuple(labels)) or ("?" in block and _OPTION.search(block))
    return start if is_alike else None
