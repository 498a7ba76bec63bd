"""What a rule over a data set can name: each case's metadata, and the features in the table below."""

import keyword
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from workbench.checks.choice import reference_letter, split_options
from workbench.checks.numerals import as_numeral
from workbench.checks.references import accepted_answers
from workbench.core.records import Case, Values

Side = Literal["prompt", "reply", "episode"]
_NEGATION = re.compile(r"\b(?:not|no|never|none|neither|nor|except|without|cannot)\b|n['’]t\b", re.IGNORECASE)
_NUMBER = re.compile(r"\d[\d,.]*")


@dataclass(frozen=True)
class Feature:
    """A named value that a rule can test."""

    name: str
    words: str
    values: Callable[[Sequence[Case]], list[Any]]
    side: Side = "prompt"
    cost: float = 1.0  # a dearer feature needs more evidence before a rule names it
    of_text: bool = True  # the prompt's text alone decides it; if not, a move can set it


def identifier(column: str) -> str:
    """The name by which a rule knows a metadata column."""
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


def _each(value: Callable[[Case], Any]) -> Callable[[Sequence[Case]], list[Any]]:
    return lambda cases: list(map(value, cases))


FEATURES = {
    feature.name: feature
    for feature in (
        Feature("words", "the prompt's length", _each(lambda case: len(case.prompt.split()))),
        Feature("numbers", "how many it holds", _each(lambda case: len(_NUMBER.findall(case.prompt)))),
        Feature("negation", "whether it has one", _each(lambda case: bool(_NEGATION.search(case.prompt)))),
        Feature("move", "how it was reworded", _each(lambda case: case.move or "none"), of_text=False),
        Feature("answer", "the right one", _each(_answer), of_text=False),
    )
}


def rows(cases: Sequence[Case], names: Collection[str] = FEATURES) -> list[Values]:
    """Each case's values for a rule. Only the named features are computed, and a family's case needs none."""
    plain = [case for case in cases if not case.family]
    computed = {name: iter(feature.values(plain)) for name, feature in FEATURES.items() if name in names}
    return [
        case.values
        if case.family
        else {name: next(values) for name, values in computed.items()}
        | {identifier(column): value for column, value in case.values.items()}
        for case in cases
    ]


def glossary(cases: Sequence[Case]) -> dict[str, str]:
    """The names that a rule over these cases may use, each with its words if it has any."""
    return {name: FEATURES[name].words if name in FEATURES else "" for row in rows(cases) for name in row}
