"""What a rule over a data set can name: metadata, the move, the answer and simple features of the text."""

from __future__ import annotations

import keyword
import re
from typing import Any

from workbench.checks.choice import reference_letter, split_options
from workbench.checks.numerals import as_numeral
from workbench.checks.verdict import accepted_answers
from workbench.core.records import Case, Values

NO_MOVE = "none"
_NEGATION = re.compile(r"\b(?:not|no|never|none|neither|nor|except|without|cannot)\b|n['’]t\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d[\d,.]*")


def identifier(column: str) -> str:
    name = re.sub(r"\W+", "_", column).strip("_") or "column"
    return f"{name}_" if keyword.iskeyword(name) else f"column_{name}" if not name.isidentifier() else name


def _answer(case: Case) -> Any:
    answer = next(iter(accepted_answers(case.reference)), None)
    options = case.options or split_options(case.prompt)[1]
    if options and (letter := reference_letter(answer, options)):
        return letter
    if (number := as_numeral(answer)) and abs(number.value) < 1e300:
        return int(number.value) if number.value.denominator == 1 else float(number.value)
    return answer


def rule_values(case: Case) -> Values:
    if case.family:
        return case.values
    return {
        "words": len(case.prompt.split()),
        "numbers": len(_NUMBER.findall(case.prompt)),
        "negation": bool(_NEGATION.search(case.prompt)),
        "move": case.move or NO_MOVE,
        "answer": _answer(case),
        **{identifier(name): value for name, value in case.values.items()},
    }
