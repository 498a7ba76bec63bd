"""Counts the claims that could have been picked in a rule's place, for a test on the very rows that suggested it.

Someone who chose a rule after reading the verdicts made a search that we cannot repeat. So the rule is charged as one
of its whole class, which is Bonferroni's correction.
"""

import ast
import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from workbench.core.records import Result, Values, as_text, is_number
from workbench.core.statistics.sampling import evenly
from workbench.core.text import words
from workbench.modes import features
from workbench.modes.rules import listed
from workbench.sandbox import rules

_FEWEST_ROWS = 3  # nobody tests a word that is in fewer
_READ = 5_000  # rows, and characters of each; more add few words that recur
_CUTS = 20  # the thresholds on one number that would cut its rows in clearly different ways


def of_rule(rule: str, results: Sequence[Result]) -> float:
    """The size of the rule's class: the choices for each of its tests, multiplied."""
    results = evenly(results, _READ)
    rows = features.rows([result.case for result in results], None, results)
    choices = [_choices(test, results, rows) for test in rules.tests_in(rule)]
    return max(1.0, math.prod(choices) / math.factorial(len(choices)))  # their order makes no other rule


def _choices(test: ast.expr, results: Sequence[Result], rows: Sequence[Values]) -> int:
    """How many tests of this one's kind there are."""
    names, nodes = rules.names_in(ast.unparse(test)), list(ast.walk(test))
    quotes = any(isinstance(node, ast.Constant) and isinstance(node.value, str) for node in nodes)
    columns = features.columns([result.case for result in results])
    values = len(listed.claims(rows, columns))
    match test:
        case ast.Name() | ast.Compare(ast.Name(), [ast.Eq() | ast.NotEq()], [ast.Constant()]) if names[0] in columns:
            if len({as_text(row.get(names[0])) for row in rows}) <= len(rows) / _FEWEST_ROWS:
                return max(2, values)
    on_numbers = _CUTS * len({name for row in rows for name, value in row.items() if is_number(value)})
    in_text = sum(_phrases(features.column(name, results)) for name in names) if quotes else 0
    return values + on_numbers + in_text


def _phrases(texts: Sequence[Any]) -> int:
    """How many words and pairs of words recur in these texts."""
    met = Counter[object]()
    for text in texts:
        said = words(as_text(text)[:_READ])
        met.update({*said, *pairwise(said)})
    return sum(count >= _FEWEST_ROWS for count in met.values())
