"""The fields that may be the reply or the reference, each with how likely its name and form make that."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from workbench.checks.code import sql, suites
from workbench.core.records import Case
from workbench.logs import chat
from workbench.logs.mapping import asked, models, names
from workbench.logs.mapping.fields import FieldProfile, Fields
from workbench.logs.mapping.mapping import NONE, Mapping

Hints = dict[str, float]  # by path, the likeliest first
MOST_TRIED = 4  # for each role
GIVEN = 100.0  # the hint of a field that the user named
_OF_LABELS = 4.5
_TESTS = "test", "tests", "test_code", "unit_tests", "test_cases"


def replies(fields: Fields, mapping: Mapping, flags: Sequence[FieldProfile]) -> Hints:
    if mapping.reply:
        return {} if mapping.reply == NONE else {mapping.reply: GIVEN}
    hints: Hints = {}
    for field in asked.free(fields, replace(mapping, finish_reason=None)):
        is_usual, path = names.is_usual("reply", field.path), field.path
        if field.is_messages:
            hints[path] = names.usual("reply", path) or (5 if _ends_in_a_reply(field) else 0)
        elif not names.reply(path) and gives_labels(field, fields):
            hints[path] = _OF_LABELS
        elif is_usual or (field.is_usually_filled and not field.is_constant and field not in flags):
            is_a_reply = field.is_an_answer or names.last(path) == "turns"
            is_unnamed = field.is_prose and _has_no_known_names(fields)
            hints[path] = names.reply(path) or (names.STRONG if is_a_reply else 1 if is_unnamed else 0)
            if hints[path] < names.STRONG and models.holds_their_names(field):
                hints[path] = 0
    if (prompt := mapping.path("prompt")) in fields and fields[prompt].is_messages and _ends_in_a_reply(fields[prompt]):
        hints[prompt] = 9
    filled = {path: hint for path, hint in hints.items() if fields[path].filled}
    return _best(filled if any(each >= names.STRONG for each in filled.values()) else hints)


def gives_labels(field: FieldProfile, fields: Fields) -> bool:
    """Whether a `verdict` or a `judgement` holds the reference's own labels, as it does where the model is to judge."""
    if not names.is_graded(field.path) or names.praises(field.path) or names.reference(field.path) or field.is_constant:
        return False
    wanted = (each for each in fields.values() if names.reference(each.path) >= names.STRONG and each.distinct <= 10)
    return any(fmean(text in each.texts for text in field.texts) > 0.8 for each in wanted)


def _has_no_known_names(fields: Fields) -> bool:
    """Whether the names are in another language, or say nothing, so that only the rows can tell."""
    return not any(names.prompt(path) or names.reply(path) or names.reference(path) for path in fields)


def _ends_in_a_reply(field: FieldProfile) -> bool:
    return field.mostly(lambda each: "assistant" in [turn.role for turn in chat.messages(each)[-1:]])


def references(fields: Fields, mapping: Mapping, flags: Sequence[FieldProfile]) -> Hints:
    if mapping.reference:
        return {} if mapping.reference == NONE else {mapping.path("reference"): GIVEN}
    spare = {each.path: each for each in asked.free(fields, mapping)}
    hints = {path: names.reference(path) for path, each in spare.items() if each.filled}
    prompts = fields[mapping.path("prompt")].texts if mapping.path("prompt") in fields else [""]
    asks_for_json = fmean("json" in each.lower() for each in prompts) > 0.5
    for path in [each for each in hints if hints[each]]:
        field, name = spare[path], names.last(path)
        if field in flags or not (field.is_usually_filled or names.is_usual("reference", path)):
            hints[path] = min(hints[path], names.WEAK)
        elif name in ("answer_number", "correct") and not field.is_flag:
            hints[path] = names.usual("reference", "answer") + 0.01 if name != "correct" else names.STRONG
        elif names.STRONG - 1 < hints[path] < names.STRONG and (
            _has_what_is_replied(field, fields) or _is_paired(path, fields)
        ):
            hints[path] = names.STRONG  # as in `right_team`. A poor model would not beat chance to show it.
        if hints.get(outer := path.rpartition(".")[0], 0) >= names.STRONG and names.usual("reference", path):
            hints[path] = hints[outer] + (-0.01 if asks_for_json else 0.01)
    above_solution = names.usual("reference", "solution") + 0.01
    for path, field in spare.items():
        if names.last(path) in _TESTS and field.mostly(suites.is_tests):
            hints[path] = above_solution
        elif names.last(path) in ("sql", "query") and field.mostly(lambda each: sql.suits(str(each), Case("SQL"))):
            hints[path] = above_solution if "." not in path else names.STRONG
        elif names.is_usual("reference", path) and not field.filled:
            hints[path] = 0.5
        elif not hints.get(path) and field not in flags and _may_be_wanted(field, fields):
            hints[path] = 1
    return _best(hints)


def _may_be_wanted(field: FieldProfile, fields: Fields) -> bool:
    is_an_answer = not (field.is_prose or field.is_flag or field.is_constant)
    return _shares_values(field, fields) or (is_an_answer and _has_no_known_names(fields))


def _shares_values(field: FieldProfile, fields: Fields) -> bool:
    """Whether it holds the same few labels as a field that is named as a reply."""
    if names.reply(field.path) >= names.STRONG or not 1 < field.distinct <= len(field.filled) / 2:
        return False
    said = [set(each.texts) for each in fields.values() if names.reply(each.path) >= names.STRONG]
    return any(fmean(text in each for text in field.texts) > 0.8 for each in said)


def _has_what_is_replied(field: FieldProfile, fields: Fields) -> bool:
    """Whether a field that is named as a reply holds little but this one's few labels."""
    labels = {text.casefold() for text in field.texts}
    said = (each.texts for each in fields.values() if each != field and names.reply(each.path) >= names.STRONG)
    is_labelled = 1 < field.distinct <= len(field.filled) / 2
    return is_labelled and any(fmean(text.casefold().strip(" .") in labels for text in each) > 0.8 for each in said)


def _is_paired(path: str, fields: Fields) -> bool:
    """Whether another field is the model's version of the same thing, as `llm_triples` is of `gold_triples`."""
    return any(names.counterparts(each, path) and names.reply(each) > names.WEAK for each in fields if each != path)


def _best(hints: Hints) -> Hints:
    return dict(
        sorted(((path, hint) for path, hint in hints.items() if hint > 0), key=lambda each: -each[1])[: 2 * MOST_TRIED]
    )
