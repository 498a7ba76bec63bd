"""The layouts of published data sets, where a column's name alone does not tell what it holds."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from workbench.checks import registry
from workbench.checks.choices.closed import DISTRACTOR
from workbench.checks.code import sql, suites
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, as_text, digest
from workbench.logs import cells, chat, columns
from workbench.logs.columns import NONE, Columns
from workbench.logs.formats.reader import Row, Table

_SAMPLED = 200
_PASSAGES = "article story paragraph flores_passage premise body"
_OPTIONS_WITH_KEY = ("mc1_targets", "target_scores")
# By the names of the prompt, the first option and the reference.
_COUNTS_FROM = {
    r" endings label$|\D0 \w+$| sol1 label$": 0,  # HellaSwag, SWAG and PIQA
    r"^sentence option1 answer$| mc_answer1 ": 1,  # WinoGrande and Belebele
}


def _values(table: Table, name: str | None) -> list[Any]:
    """The first filled cells of a column."""
    filled = (cell for _, row in table.rows if (cell := cells.tidy(row.get(name or ""))) is not None)
    return [cells.structure(cell) for cell, _ in zip(filled, range(_SAMPLED), strict=False)]


def _holding(table: Table, chosen: Columns, names: str, test: Callable[[Any], object]) -> str | None:
    """A spare column with one of these names, most of whose cells pass the test."""
    spare = {columns.canonical(name): name for name in chosen.metadata}
    found = (spare[name] for name in names.split() if name in spare)
    return next((name for name in found if _mostly(_values(table, name), test)), None)


def _mostly(values: list[Any], test: Callable[[Any], object]) -> bool:
    return 2 * sum(bool(test(each)) for each in values) > len(values)


def _parses(parse: Callable[[str], Any], written: Any) -> bool:
    try:
        parse(str(written))
    except WorkbenchError:
        return False
    return True


def _corrections(table: Table, chosen: Columns) -> Iterator[tuple[str, str | None]]:
    """Each role that the columns' contents give to another column than their names do."""
    reference, scores = chosen.roles.get("reference"), table.column(chosen.roles.get("score", ""))
    if chosen.is_named("score", "grade", "correct") and not all(
        _parses(cells.score, e) for e in {*map(str, scores)} - {"", "None"}
    ):
        yield "score", NONE  # a school grade, or the right option
        if not reference and chosen.is_named("score", "correct") and (chosen.options or "options" in chosen.roles):
            yield "reference", chosen.roles["score"]
    checks = _values(table, chosen.roles.get("check"))
    if chosen.is_named("check", "check") and not any(_parses(registry.validate, each) for each in checks):
        yield "check", NONE
    if reference and not _values(table, reference) and (other := _next_reference(table, chosen)):
        yield "reference", other
    if chosen.is_named("reference", "answer"):
        yield "reference", _holding(table, chosen, "answer_number", lambda each: True)
    if not reference or chosen.is_named("reference", "solution"):
        yield "reference", _holding(table, chosen, "test tests test_code unit_tests test_cases", suites.is_tests)
        yield "reference", _holding(table, chosen, "sql query", lambda each: sql.suits(str(each), Case("SQL")))
    if "tools" not in chosen.roles:
        yield "tools", _holding(table, chosen, "function functions", _is_tools)
    if "passage" not in chosen.roles and not _has_passage_in_prompt(table, chosen):
        yield "passage", _holding(table, chosen, _PASSAGES, lambda each: len(str(each).split()) > 4)


def _next_reference(table: Table, chosen: Columns) -> str | None:
    return _holding(table, chosen, columns.NAMES["reference"], lambda each: True)


def _is_tools(value: Any) -> bool:
    listed = value if isinstance(value, list) else [value]
    return bool(chat.tools(listed)) and "arguments" not in listed[0]


def _has_passage_in_prompt(table: Table, chosen: Columns) -> bool:
    row = table.rows[0][1]
    passages = (str(row.get(name)) for name in chosen.metadata if columns.canonical(name) in _PASSAGES.split())
    return any(each[:60].strip() in str(row.get(chosen.roles["prompt"])) for each in passages)


def choose(table: Table, named: Mapping[str, str], where: object) -> Columns:
    """The columns by their names and contents. `named` holds the user's own choices, which stand."""
    by_name = columns.choose(table.names, named, where)
    found = {role: name for role, name in _corrections(table, by_name) if name}
    return columns.choose(table.names, {**found, **named}, where)


def flattened(table: Table, named: Mapping[str, str], recorded: bool) -> Table:
    """The table with plain columns for options that are nested, marked with their key, or given as wrong answers."""
    first, wrong = table.rows[0][1], [name for name in table.names if DISTRACTOR.fullmatch(name)]
    keyed = next((name for name in _OPTIONS_WITH_KEY if isinstance(cells.structure(first.get(name)), dict)), None)
    right = next((name for name in table.names if columns.canonical(name) in ("correct_answer", "answer")), None)
    if "options" in named or "options" in columns.roles_named(table.names):
        return table
    if isinstance(first.get("question"), dict) and "stem" in first["question"]:
        return _rewritten(table, _without_nesting, "")
    if keyed and "reference" not in columns.roles_named(table.names):
        note = f"The options and the key are from {keyed!r}{'' if recorded else ', shuffled'}. "
        return _rewritten(table, lambda row: _with_key(row, keyed, shuffles=not recorded), note)
    # Recorded replies may have seen the options in any order, so they are matched by text, and stay as metadata.
    if wrong and right and not recorded:
        note = f"The options are {right!r} and the wrong answers, shuffled; --options-column none leaves them out. "
        return _rewritten(table, lambda row: _with_distractors(row, right, wrong), note)
    return table


def _rewritten(table: Table, rewrite: Callable[[Row], Row], note: str) -> Table:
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


def usual_first(chosen: Columns) -> int | None:
    """The number that the data sets with this layout give their first option."""
    reference = columns.canonical(chosen.roles.get("reference", ""))
    first = columns.canonical(chosen.options[0] if chosen.options else chosen.roles.get("options", ""))
    layout = f"{columns.canonical(chosen.roles['prompt'])} {first} {reference}"
    return next((number for pattern, number in _COUNTS_FROM.items() if re.search(pattern, layout)), None)
