"""The layouts of published data sets and logs that must be reshaped before their fields can be mapped."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from typing import Any

from workbench.checks.choices.closed import DISTRACTOR
from workbench.core.records import as_text, digest
from workbench.core.text import canonical
from workbench.logs import samples
from workbench.logs.formats.reader import Row, RowTable
from workbench.logs.mapping import names
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.values import cells

_OPTIONS_WITH_KEY = ("mc1_targets", "target_scores")
_METRICS = "metric", "metric_name", "scorer", "evaluator", "criterion", "eval_name", "feedback_key"
# By the names of the prompt, the first option and the reference.
_COUNTS_FROM = {
    r" endings label$|\D0 \w+$| sol1 label$": 0,  # HellaSwag, SWAG and PIQA
    r"^sentence option1 answer$| mc_answer1 ": 1,  # WinoGrande and Belebele
}


def flattened(table: RowTable, given: Mapping, recorded: bool) -> RowTable:
    """The table with a row for each reply, and plain columns for options that are nested, keyed or spread out."""
    table = samples.one_a_row(_with_roles(_with_a_column_a_metric(table), given), given) if recorded else table
    first, wrong = table.rows[0][1], [name for name in table.names if DISTRACTOR.fullmatch(name)]
    keyed = next((name for name in _OPTIONS_WITH_KEY if isinstance(cells.structure(first.get(name)), dict)), None)
    right = next((name for name in table.names if canonical(name) in ("correct_answer", "answer")), None)
    if given.options or "options" in names.roles_named(table.names):
        return table
    if isinstance(first.get("question"), dict) and "stem" in first["question"]:
        return _rewritten(table, _without_nesting, "")
    if keyed and "reference" not in names.roles_named(table.names):
        note = f"The options and the key are from {keyed!r}{'' if recorded else ', shuffled'}. "
        return _rewritten(table, lambda row: _with_key(row, keyed, shuffles=not recorded), note)
    # Recorded replies may have seen the options in any order, so they are matched by text, and stay as metadata.
    if wrong and right and not recorded:
        note = f"The options are {right!r} and the wrong answers, shuffled; --options-column none leaves them out. "
        return _rewritten(table, lambda row: _with_distractors(row, right, wrong), note)
    return table


def _with_a_column_a_metric(table: RowTable) -> RowTable:
    """Joins the rows that give one reply's score on each of several metrics."""
    by_name = {canonical(name): name for name in table.names}
    metric, score = (next((by_name[e] for e in usual if e in by_name), "") for usual in (_METRICS, ("score", "value")))
    if not metric or not score:
        return table
    own = [name for name in table.names if max(names.prompt(name), names.reply(name)) >= names.STRONG]
    joined: dict[tuple[str, int], tuple[int, Row]] = {}
    met = Counter[tuple[str, str]]()
    for number, row in table.rows:
        key = digest([row.get(name) for name in own]), as_text(row.get(metric))
        met[key] += 1
        rest = {name: value for name, value in row.items() if name not in (metric, score)}
        joined.setdefault((key[0], met[key]), (number, rest | {"scores": {}}))[1]["scores"][key[1]] = row.get(score)
    if len(joined) == len(table.rows):
        return table
    return replace(
        table, rows=list(joined.values()), note=f"{table.note}The rows for each {metric} of a reply are joined. "
    )


def _with_roles(table: RowTable, given: Mapping) -> RowTable:
    """Where `messages` are bare texts and nothing else is the reply, the user and the model take turns."""
    turns = table.rows[0][1].get("messages")
    is_bare = isinstance(turns, list) and len(turns) % 2 == 0 and all(isinstance(each, str) for each in turns)
    if not (turns and is_bare) or given.reply or any(names.reply(name) >= names.STRONG for name in table.names):
        return table

    def with_roles(row: Row) -> Row:
        said = zip(cycle(("user", "assistant")), listed if isinstance(listed := row.get("messages"), list) else ())
        return row | {"messages": [{"role": role, "content": text} for role, text in said]}

    return _rewritten(table, with_roles, "Its messages are taken as the user's and the model's in turn. ")


def _rewritten(table: RowTable, rewrite: Callable[[Row], Row], note: str) -> RowTable:
    return replace(table, rows=[(number, rewrite(row)) for number, row in table.rows], note=table.note + note)


def _without_nesting(row: Row) -> Row:
    question = row.get("question")
    return (
        row | {"question": question.get("stem"), "choices": question.get("choices")}
        if isinstance(question, dict)
        else row
    )


def _shuffled(options: list[Any]) -> list[str]:
    """The options in an order that their own text decides, since these sets always list the right one first."""
    texts = [as_text(each) for each in map(cells.tidy, options) if each is not None]
    return sorted(texts, key=lambda each: digest(each, texts))


def _with_key(row: Row, name: str, shuffles: bool) -> Row:
    match cells.structure(row.get(name)):
        case {"choices": list(options), "labels": list(labels)}:
            scores = dict(zip(map(as_text, options), labels, strict=False))
        case given:
            scores = given if isinstance(given, dict) else {}
    right = [option for option, score in scores.items() if score == 1]
    plain = {
        "options": _shuffled(list(scores)) if shuffles else list(scores),
        "reference": right[0] if len(right) == 1 else right,
    }
    return {key: value for key, value in row.items() if key != name} | plain


def _with_distractors(row: Row, right: str, wrong: list[str]) -> Row:
    options = _shuffled([row.get(name) for name in (right, *wrong)])
    return {name: value for name, value in row.items() if name not in wrong} | {"options": options}


def usual_first(mapping: Mapping) -> int | None:
    """The number that the data sets with this layout give their first option."""
    layout = " ".join(canonical(next(iter(mapping.paths(role)), "")) for role in ("prompt", "options", "reference"))
    return next((number for pattern, number in _COUNTS_FROM.items() if re.search(pattern, layout)), None)
