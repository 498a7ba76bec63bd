"""Sentences that the app, the command line and the report all use."""

from dataclasses import replace
from string import ascii_uppercase

from workbench.checks.references import accepted_answers
from workbench.core.provenance import Lifting
from workbench.core.records import Case, Result, as_text
from workbench.core.text import abridged, last_mention, one_line
from workbench.modes.mode import Mode

_ANSWER = 40  # characters
_SOUGHT = 2_000  # characters at the end of a reply, where its answer is


def both_ends(text: str, width: int) -> str:
    """The text on one line, without its middle: long prompts often share their opening, and differ near the end."""
    tail, flat = 2 * width // 3, " ".join(abridged(text, 8 * width).split())
    if len(flat) <= width:
        return one_line(flat, width)
    return f"{one_line(flat, width - tail)}{one_line(flat[-tail:], tail)}"


def differing(case: Case) -> str:
    """What the target is asked, less what all the data set's prompts share."""
    return replace(case, prompt=case.own_text.strip() or case.prompt).text


def in_brief(case: Case) -> str:
    """The same without its retrieved context, for a line that has room for little."""
    return replace(case, prompt=case.question or case.prompt).text


def _option(case: Case, answer: object) -> str:
    """An answer in words: an option's text for its letter."""
    return dict(zip(ascii_uppercase, case.options, strict=False)).get(as_text(answer)) or as_text(answer)


def _as_written(answer: str, reply: str) -> str:
    """The answer in the reply's own letter case."""
    place = last_mention(answer, ending := reply[-_SOUGHT:]) if answer.islower() else None
    return ending[slice(*place)] if place else answer


def outcome(result: Result) -> str:
    """What a reply came to, as in `got 60, expected 70`."""
    case, logged = result.case, result.reply.logged
    found = _as_written(result.checked.extracted or (logged and logged.answer) or "", result.reply.text)
    if result.verdict == "unverified":
        return f"unverified: {result.checked.symptom or 'no verdict'}"
    said = one_line(_option(case, found), _ANSWER) if found else both_ends(result.reply.text, _ANSWER)
    wanted = " or ".join(_option(case, each) for each in accepted_answers(case.reference)[:3] or [case.reference])
    are_essays = not found and min(len(wanted), len(result.reply.text)) > 2 * _ANSWER  # whose starts show no difference
    if case.reference is None or are_essays:
        return (f'"{said}", ' if said else "") + ("failed" if result.failed else "passed")
    return f"got {said}, expected {one_line(wanted, _ANSWER)}" if result.failed else f"{said}, right"


def exchange(result: Result, width: int = 150) -> str:
    """A case and its reply on one line, as in `26 - 89 -> got -13, expected -63`."""
    return f"{both_ends(in_brief(result.case), width)} -> {outcome(result)}"


def provenance(result: Result, lifting: Lifting | None = None) -> list[tuple[str, str]]:
    """Where a case came from and how its answer is known, as named lines. `lifting` is that of its family."""
    case = result.case
    made = f", by the move '{case.move}'" if case.move else ""
    made += f" from case {case.parent[:8]}" if case.parent else ""
    answer = (
        "computed by the family's code" if case.family else "given in the data" if case.reference is not None else ""
    )
    values = ", ".join(
        f"{name} = {one_line(as_text(value), 60)}" for name, value in case.values.items() if name != "answer"
    )
    lines = [
        ("Values", values),
        ("Origin", f"{result.origin}{f' at {result.leaf.key}' if result.leaf else ''}{made}"),
        ("Answer", case.provenance.answer or answer),
        *(
            (name.capitalize(), as_text(value))
            for name, value in case.provenance.dump().items()
            if name not in ("answer", "verified")
        ),
    ]
    if lifting:
        lifted = f"lifted from case {lifting.parent[:8]}; two solvers give its known answer, and agree here"
        lines += [
            ("Family", f"{lifted}; now suspect" if lifting.suspect else lifted),
            ("Tool calls", "; ".join(lifting.tool_calls)),
        ]
    return [(name, text) for name, text in lines if text]


def expressions(mode: Mode) -> str:
    """A mode's rule and error as they are written."""
    rule = (
        f"{'in the topic, ' if mode.boundary.is_topic else ''}rule: {mode.boundary.rule}" if mode.boundary.rule else ""
    )
    return "    ".join(
        filter(None, (rule, f"error: {mode.description.error.expression}" if mode.description.error else ""))
    )


def as_mode(mode: Mode) -> str:
    return f"It is mode {mode.id}, which is {mode.status}: {mode.title}"
