"""Reads a reply that is laid out under headings."""

import re
from dataclasses import dataclass

from workbench.checks.extract import final, givens, tables
from workbench.core.text import one_line

_ANSWER = re.compile(
    r"(?:(?:the|my|final|short|quick|direct|correct(?:ed)?|overall|in) )*"
    r"(?:answers?|results?|conclusion|verdict|summary|tl;? ?dr|bottom line)|final (?:solution|value)",
    re.IGNORECASE,
)
# What a reply adds once it has its answer.
_AFTERWORD = re.compile(
    r"(?:\w+[ -])?(?:verif\w+|check(?:ing|s)?|notes?|remarks?|references|sources|caveats?|mistakes|pitfalls|facts?"
    r"|takeaways?|reading)|(?:check|verify)(?:ing)? (?:the|our|my|your) \w+|why not\b.*|see also",
    re.IGNORECASE,
)
# What may hold the answer, unless another section has given it.
_SUPPORT = re.compile(
    r"(?:\w+ )?(?:explanation|working|reasoning|details|method|background|context|assumptions?|breakdown)"
    r"|(?:why|related|other|alternative)\b.*",
    re.IGNORECASE,
)
_STEP = re.compile(r"step|part|case|calculat|comput|solution|given|formula|\d", re.IGNORECASE)
_INTERIM = re.compile(r"summary|results?", re.IGNORECASE)  # these also head what is known halfway
_HEADING = re.compile(
    r"""^[ ]{0,3}(?:\#{1,6}[ ](?P<hashed>[^\n:]{1,60}(?:(?<=\d):[^\n:]{1,60})?)(?::|$)
      | <h\d>(?P<tagged>[^\n<]{1,60})</h\d>
      | (?:\*\*|__)(?P<bold>[^\n*_]{1,60})(?:\*\*|__):?[ ]*$
      | (?P<underlined>[^\n]{1,60})\n[-=]{3,}[ ]*$
      | [-=]{2,9}[ ](?P<fenced>[^\n=]{1,60})[ ][-=]{2,9}$
      | (?P<capitals>[A-Z][A-Z ]{3,30})$
      | (?:\d\.[ ](?=\*))?[*_]{0,2}(?P<label>[A-Za-z][A-Za-z; ]{2,24})[*_]{0,2}:[*_]{0,2})""",
    re.MULTILINE | re.VERBOSE,
)
_NUMBERING = re.compile(r"^\W*(?:(?:step )?\d+[.:)] )?\W*", re.IGNORECASE)
_FRAME = re.compile(r"^```\w*$|^> ?|</?p>|^[-*_]{3,}$", re.MULTILINE)
_DISPLAY = re.compile(r"(?:\$\$|\\\[)([^$]{1,200}?)(?:\$\$|\\\])")
_BARE_VALUE = re.compile(r"[-*$ ]*\d[\d,./]*[%*$ ]*")
_NAMES_OPTION = re.compile(r"\([A-J]\)|\b[Oo]ption [A-J]\b")
_POLAR = re.compile(r"\W*(?:yes|no|true|false)\**[,.]", re.IGNORECASE)
_BRIEF = 5  # words
_MOST_HEADINGS = 40


@dataclass(frozen=True)
class _Section:
    title: str
    start: int
    body: str


def up_to_answer(text: str, prompt: str) -> str:
    """The reply without the sections that follow its answer. An answer that stands under a heading is marked."""
    sections = _sections(text)
    answer = next((each for each in reversed(sections) if _ANSWER.fullmatch(each.title)), None)
    later = [each for each in sections if not answer or each.start > answer.start]
    end = next((each.start for each in later if _ends_answer(each, answer, text, prompt)), len(text))
    if final.second_thought(text[end:]):
        return text
    if answer and not any(each.start < end for each in later):
        before = text[: answer.start]
        may_mark = "answer" in answer.title.lower() or not final.stated(before)
        is_synopsis = answer.title.lower() == "summary" and not givens.figures(answer.body)
        if may_mark and not is_synopsis and (brief := _brief_answer(answer.body, prompt)):
            return f"{before}Answer: {brief}"
    return text[:end].rstrip()


def _sections(text: str) -> list[_Section]:
    found = [(match, title) for match in _HEADING.finditer(text) if (title := _title(match))][-_MOST_HEADINGS:]
    ends = [*(match.start() for match, _ in found[1:]), len(text)]
    return [
        _Section(title, match.start(), _FRAME.sub("", text[match.end() : end]).strip())
        for (match, title), end in zip(found, ends, strict=False)
    ]


def _title(heading: re.Match[str]) -> str | None:
    """The heading's words. A label or a stressed line may be an answer, and is a heading only if it is a usual one."""
    title = _NUMBERING.sub("", heading[heading.lastgroup or 0]).strip("*_:# ")
    is_usual = any(kind.fullmatch(title) for kind in (_ANSWER, _AFTERWORD, _SUPPORT))
    is_step = heading[0].lstrip("*_ ").lower().startswith("step ")
    return title if is_usual or is_step or heading.lastgroup in ("hashed", "tagged", "fenced") else None


def _ends_answer(section: _Section, answer: _Section | None, text: str, prompt: str) -> bool:
    before, after = text[: section.start], text[section.start :]
    if not section.body or final.stated(after) or re.search(r"(?i)\bstep \d", after):
        return False
    if not answer:
        # A note among the steps is followed by more working, in a paragraph of its own.
        is_last = after.lstrip().startswith("#") or "\n" not in section.body
        return bool(_AFTERWORD.fullmatch(section.title) and is_last and _has_result(before, prompt))
    has_result = _has_result(text[answer.start : section.start], prompt) or _NAMES_OPTION.search(answer.body)
    if not (has_result or _brief_answer(answer.body, prompt)):
        return False
    if _AFTERWORD.fullmatch(section.title) or _SUPPORT.fullmatch(section.title):
        return True
    may_go_on = _STEP.match(section.title) or ("=" in after and _INTERIM.fullmatch(answer.title))
    return "\n\n" not in answer.body and not may_go_on


def _has_result(text: str, prompt: str) -> bool:
    return bool(set(givens.figures(text)) - givens.values(prompt)) and not final.leads_in(text.strip())


def _brief_answer(body: str, prompt: str) -> str | None:
    """The answer in a section that holds nothing else: a few words, a formula, a yes or no, or a table."""
    if display := _DISPLAY.fullmatch(body):
        return f"${one_line(display[1], 200)}$"
    if "\n" in body:
        first, _, rest = body.partition("\n\n")
        if "=" in rest:
            return None
        return first if _BARE_VALUE.fullmatch(first) else tables.answer_in(first if first[0] == "|" else body, prompt)
    is_brief = len(body.split()) <= _BRIEF or _POLAR.match(body)
    return body if is_brief and not final.leads_in(body) else None
