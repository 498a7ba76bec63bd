"""How a reply reads beside its reference: the answer marked, the reasoning folded, and structures compared."""

import difflib
import json
import re

from rich.text import Text

from workbench.checks.extract import markup
from workbench.checks.references import accepted_answers
from workbench.checks.text import structured
from workbench.checks.tools import calls
from workbench.core.records import Reply, Result, as_text
from workbench.core.text import counted, last_mention
from workbench.logs.values.cells import structure
from workbench.tui import draw

_COMPARED, _MOST_LINES = 8_000, 40
_SIGNS = {"-": "pass", "+": "fail"}


def reasoning_of(reply: Reply) -> tuple[str, str]:
    """A reply's reasoning, be it apart or inline, and the rest of it."""
    rest = (
        markup.without_reasoning(reply.text) if "<" in reply.text[:_COMPARED] or "</" in reply.text[-_COMPARED:] else ""
    )
    at = reply.text.rfind(rest) if rest else 0
    return (reply.reasoning or reply.text[: max(0, at)].strip()), reply.text[at:] if at > 0 else reply.text


def reply_lines(result: Result) -> list[Text]:
    """The reply, with the last mention of the answer that was found and of the expected one picked out."""
    thought, said = reasoning_of(result.reply)
    line, right = draw.field("Reply", said or "(empty)"), accepted_answers(result.case.reference)[:1]
    found = result.checked.extracted, "fail" if result.failed else "pass"
    for answer, style in (*((as_text(each), "pass") for each in right), found):
        if answer and len(answer) < 200 and (place := last_mention(answer, line.plain)) and place[0]:  # 0 is the label
            line.stylize(style, *place)
            line.stylize("underline", *place)
    folded = (
        [draw.field("Reasoning", (f"{counted(len(thought), 'character')}; l unfolds it", "muted"))] if thought else []
    )
    return [*folded, line]


def _laid_out(value: object) -> list[str]:
    value = structure(value)
    return (
        value if isinstance(value, str) else json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False)
    ).splitlines()


def _sides(result: Result) -> tuple[object, object] | None:
    """What was expected and what was given, in like form, if they are structures or code."""
    wanted, said = result.case.reference, reasoning_of(result.reply)[1][:_COMPARED]
    match result.checked.checker:
        case "tool":
            found = calls.in_data(wanted) or calls.in_text(as_text(wanted), ()), calls.in_text(said, ())
            expected, given = ([{each.name: each.arguments} for each in side] for side in found)
            return (expected, given) if expected else None
        case "json":
            return wanted, next(iter(structured.json_values(said)), said)
        case "sql" | "code" | "exact" if isinstance(wanted, str) and "assert" not in wanted:
            is_code = "\n" in wanted or result.checked.checker == "sql"
            return (wanted, re.sub(r"(?m)^```.*\n?", "", said).strip()) if is_code else None
    return None


def difference(result: Result) -> list[Text]:
    """The lines by which a failing structure or piece of code differs from its reference."""
    if not result.failed or not (sides := _sides(result)):
        return []
    expected, given = (_laid_out(side)[:400] for side in sides)
    lines = list(difflib.unified_diff(expected, given, n=2))[3:]
    shown = [draw.line((each[:300].rstrip(), _SIGNS.get(each[:1], "muted"))) for each in lines[:_MOST_LINES]]
    return [draw.line(("- expected", "pass"), "  ", ("+ got", "fail")), *shown] if shown else []
