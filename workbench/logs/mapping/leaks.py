"""Finds the fields that a file's verdict comes from, and those that its grader wrote beside them."""

from itertools import takewhile
from statistics import StatisticsError, correlation, fmean

from workbench.core.text import canonical
from workbench.logs.mapping import asked, names
from workbench.logs.mapping.fields import FieldProfile, Fields
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.scores import scoring
from workbench.logs.values import cells, paths

_FEWEST = 5
_CORRELATED = 0.7


def of(fields: Fields, mapping: Mapping) -> tuple[str, ...]:
    ruled = scoring.fields_in(mapping.pass_when, list(fields)) if mapping.pass_when else []
    sources = [fields[path] for path in (*ruled, *mapping.paths("verdict"), *mapping.paths("score")) if path in fields]
    spare = asked.free(fields, mapping)
    beside = [each for each in spare if any(_is_a_graders(each, source) for source in sources)]
    beside += [
        each
        for source in sources
        for each in _grades_next_to(source, fields)
        if each in spare and (_goes_with(each, source) or _is_a_step_to(each, source, fields, mapping))
    ]
    beside += [each for each in spare if each.numbers and _is_a_likeness(each, fields, mapping)]
    extracted = [each.path for each in spare if mapping.answer and names.is_extracted(each.path)]
    found = dict.fromkeys([*mapping.leaks, *ruled, *mapping.paths("answer"), *extracted, *(e.path for e in beside)])
    return tuple(path for path in found if not any(other != path and paths.holds(other, path) for other in found))


def _is_a_graders(field: FieldProfile, source: FieldProfile) -> bool:
    """Whether a field is another grade, has the verdict's own labels, or is part of the grader's record."""
    outer = source.path.rpartition(".")[0]
    if outer and names.is_graded(outer) and paths.holds(outer, field.path):
        return True
    if names.is_graded(field.path) or names.words(field.path) & {"agreement", "annotator"}:
        return True
    if field.numbers and source.numbers and _first_word(field) == _first_word(source) != canonical(source.path):
        return True
    return has_labels_of(field, source)


def _is_a_likeness(field: FieldProfile, fields: Fields, mapping: Mapping) -> bool:
    """Whether a number says how like its reference a reply is: by its name, or by peaking just where they are equal."""
    if names.is_of_overlap(field.path):
        return True
    reply, reference = fields.get(mapping.path("reply")), fields.get(mapping.path("reference"))
    if not (reply and reference) or field.is_flag or names.is_of_the_way(field.path):
        return False
    at_top: dict[bool, list[bool]] = {True: [], False: []}
    top = max(field.numbers)
    for value, said, wanted in zip(field.values, reply.texts, reference.texts, strict=True):
        at_top[said == wanted].append((cells.number(value) or 0) >= 0.99 * top)
    return min(map(len, at_top.values())) >= _FEWEST and all(at_top[True]) and fmean(at_top[False]) <= 0.25


def _first_word(field: FieldProfile) -> str:
    return canonical(field.path).partition("_")[0]


def has_labels_of(field: FieldProfile, source: FieldProfile) -> bool:
    is_labelled = not (source.numbers or source.is_flag or source.is_prose) or source.mostly(cells.is_a_grade)
    return is_labelled and bool(field.filled) and fmean(each in source.texts for each in field.texts if each) > 0.8


def _grades_next_to(source: FieldProfile, fields: Fields) -> list[FieldProfile]:
    """The unbroken run of flags and numbers on each side of a field, less those that name a measure or an input."""
    listed = list(fields.values())
    at = list(fields).index(source.path)
    runs = (takewhile(lambda e: e.is_flag or e.numbers, side) for side in (listed[:at][::-1], listed[at + 1 :]))
    return [e for run in runs for e in run if not (names.is_a_measure(e.path) or names.is_of_the_way(e.path))]


def _scores(field: FieldProfile, source: FieldProfile) -> list[tuple[float, float]]:
    pairs = zip(map(cells.score, field.values), map(cells.score, source.values), strict=True)
    return [(own, other) for own, other in pairs if own is not None and other is not None]


def _goes_with(field: FieldProfile, source: FieldProfile) -> bool:
    """Whether it is a second number on the source's scale, which rises with it."""
    if field.is_flag or not (both := _scores(field, source)):
        return False
    own, other = zip(*both, strict=True)
    try:
        return min(other) <= min(own) and max(own) <= max(other) and correlation(own, other) >= _CORRELATED
    except StatisticsError:
        return False


def _is_a_step_to(field: FieldProfile, source: FieldProfile, fields: Fields, mapping: Mapping) -> bool:
    """Whether it is a flag that was written after the reply and without which no row passes, as `compiled` is."""
    order, reply = list(fields), mapping.path("reply")
    if not (field.is_flag and source.is_flag) or reply not in order or order.index(field.path) < order.index(reply):
        return False
    without = [other for own, other in _scores(field, source) if not own]
    return len(without) >= _FEWEST and not any(without)
