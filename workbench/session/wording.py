"""Sentences that the app, the command line and the report all use."""

from __future__ import annotations

from workbench.core.records import Result, as_text
from workbench.core.text import one_line


def exchange(result: Result, width: int = 150) -> str:
    """A case and its reply on one line, as in `26 - 89 -> "-13" (wrong: -63)`."""
    said = one_line(result.checked.extracted or result.reply.text, 40)
    wanted = "" if result.case.reference is None else f": {one_line(as_text(result.case.reference), 30)}"
    outcome = {"pass": "right", "fail": f"wrong{wanted}", "unverified": result.checked.symptom or "unverified"}
    quoted = f'"{said}" ' if said else ""
    return f"{one_line(result.case.text, width)} -> {quoted}({outcome[result.verdict]})"
