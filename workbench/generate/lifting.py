"""Lifts one question into a family. The generator never sees the known answer, which tests what it writes."""

import math
import re
import textwrap
from dataclasses import dataclass
from random import Random
from string import Formatter
from typing import Any

from workbench.checks.numbers.numerals import as_numeral
from workbench.checks.references import accepted_answers
from workbench.checks.verdict import check, checker_for
from workbench.core.records import Case, Values, as_text
from workbench.families import draws, family_files
from workbench.families.family import ANSWER, Family, render
from workbench.generate.generator import Generator, Offer, Rejected, text_of

_COMPARED = 300
_FEWEST_PROMPTS = 30
_FEWEST_ANSWERS = 5
_LIFT = """Turn this question into a template whose numbers and names can vary, and write a solver for it.

Question: {question}

Reply with one JSON object like this one, which is for "Ann has 12 pens and loses 5. How many are left?":
{{"prompt": "Ann has {{pens}} pens and loses {{lost}}. How many are left?",
 "values": {{"pens": 12, "lost": 5}},
 "params": {{"pens": {{"min": 2, "max": 500}}, "lost": {{"min": 1, "max": 200}}}},
 "where": "lost < pens",
 "solver": "def solve(pens, lost):\\n    return pens - lost"}}

Filled in with "values", the prompt must be the question exactly. A parameter is a range or a list of choices, and \
appears in the prompt. "where" says which draws make sense."""
_SOLVE = """Write a Python function that answers this question for any values of its parameters.

Question: {prompt}
For example, with {values}: {question}

Reply with one JSON object: {{"solver": "def solve({names}):\\n    ..."}}"""
_AGREE = """def agree(first, second):
    if isinstance(first, (int, float)) and isinstance(second, (int, float)):
        return abs(first - second) <= 1e-9 * max(1, abs(first))
    return str(first).lower() == str(second).lower()
"""


@dataclass(frozen=True)
class _Draft:
    family: Family
    values: Values  # at which it is the seed


def is_liftable(parent: Case) -> bool:
    plain = not (parent.options or parent.context or parent.tools or parent.images) and len(parent.prompt) < 3_000
    return plain and checker_for(parent) in ("number", "yesno", "date") and any(map(str.isdigit, parent.prompt))


def shape(prompt: str) -> str:
    """Questions that differ only in their numbers would lift into the same family."""
    return re.sub(r"\d[\d,.]*", "#", " ".join(prompt.lower().split()))


def _wrapped(name: str, code: str, params: list[str]) -> str:
    """Each solver gets a scope of its own, so that two can share one family."""
    by_name = ", ".join(f"{each}={each}" for each in params)
    return f"def {name}({', '.join(params)}):\n{textwrap.indent(code, '    ')}\n    return solve({by_name})\n"


def _sensible(parent: Case) -> list[str]:
    """A question whose answer is a count or an amount rarely makes sense with a negative or broken one."""
    known = as_numeral(accepted_answers(parent.reference)[0])
    if not known:
        return []
    places = 0 if known.value.denominator == 1 else max(2, known.decimals)
    return [f"abs(answer - round(answer, {places})) < 1e-9", *(["answer >= 0"] if known.value >= 0 else [])]


def _solves_seed(family: Family, values: Values, parent: Case) -> None:
    solved = draws.solve(family.model_copy(update={"where": None}), [values])[0]
    if check(f"Answer: {as_text(solved[ANSWER])}", parent.reference, prompt=parent.prompt).verdict != "pass":
        raise Rejected(
            "wrong on its seed", f"For the question's own values the solver gives {solved[ANSWER]}, which is wrong."
        )


def _varied_draws(family: Family) -> list[dict[str, Any]]:
    rng = Random(0)
    rows = draws.sample(family, rng, _COMPARED // 2)
    return rows + draws.sample(family, rng, _COMPARED // 2, lambda: math.sin(rng.random() * math.pi / 2) ** 2)


def _draft(offer: Offer, parent: Case, name: str) -> _Draft:
    params, values = offer.get("params"), offer.get("values")
    if not isinstance(params, dict) or not isinstance(values, dict):
        raise Rejected("malformed", 'The JSON needs "prompt", "values", "params" and "solver", as in the example.')
    conditions = [*([f"({offer['where']})"] if offer.get("where") else []), *_sensible(parent)]
    table = {
        "name": name,
        "about": f"Lifted from case {parent.id[:8]} of {parent.source}.",
        "prompt": text_of(offer, "prompt"),
        "answer": f"first_solver({', '.join(params)})",
        "where": " and ".join(conditions) or None,
        "setup": _wrapped("first_solver", text_of(offer, "solver"), list(params)),
        "check": checker_for(parent),
        "params": params,
    }
    family = family_files.from_table(table, "The JSON")
    if {field for _, field, _, _ in Formatter().parse(family.prompt) if field} != {*params} or {*values} != {*params}:
        raise Rejected("malformed", 'The prompt, "values" and "params" must name the same parameters.')
    if render(family.prompt, values).split() != parent.prompt.split():
        raise Rejected(
            "not its seed", f"With its values the prompt reads {render(family.prompt, values)!r}, not the question."
        )
    _solves_seed(family, values, parent)
    rows = _varied_draws(family)
    answers = {as_text(row[ANSWER]) for row in rows}
    if len({render(family.prompt, row) for row in rows}) < _FEWEST_PROMPTS:
        raise Rejected(
            "too few draws", "Too few draws are valid, with an answer of the question's kind. Change the ranges."
        )
    if len(answers) < (2 if family.check == "yesno" else _FEWEST_ANSWERS):
        raise Rejected("too few draws", "The answer hardly varies with the parameters.")
    return _Draft(family, values)


def _seconded(offer: Offer, draft: _Draft, parent: Case) -> Family:
    """The family with a second solver that is right on the parent. A draw is valid only where the two agree."""
    family, names = draft.family, list(draft.family.params)
    second = f"second_solver({', '.join(names)})"
    setup = "\n".join([family.setup, _wrapped("second_solver", text_of(offer, "solver"), names), _AGREE])
    _solves_seed(family.model_copy(update={"setup": setup, "answer": second}), draft.values, parent)
    where = " and ".join(filter(None, [family.where, f"agree(answer, {second})"]))
    return family.model_copy(update={"setup": setup, "where": where})


async def lift(generator: Generator, parent: Case, name: str) -> Family:
    draft = await generator.obtain(_LIFT.format(question=parent.prompt), lambda offer: _draft(offer, parent, name))
    task = _SOLVE.format(
        prompt=draft.family.prompt, values=as_text(draft.values), question=parent.prompt, names=", ".join(draft.values)
    )

    def agreeing(offer: Offer) -> Family:
        family, rows = _seconded(offer, draft, parent), _varied_draws(draft.family)
        if len(draws.solve(family, rows)) < len(rows):
            # Saying where they differ would teach this solver the first one's mistake.
            raise Rejected("solvers disagree", "It disagrees with another solver. Read the question again.")
        return family

    return await generator.obtain(task, agreeing, tries=2)
