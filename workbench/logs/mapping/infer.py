"""Infers a file's mapping from what its fields hold and how they agree, with their names as hints."""

from dataclasses import dataclass, field, replace
from typing import Any

from workbench.logs.episodes import rows as episodes
from workbench.logs.formats.reader import RowTable
from workbench.logs.mapping import asked, candidates, fields, leaks, models, names, pairs, verdicts
from workbench.logs.mapping.fields import FieldProfile, Fields
from workbench.logs.mapping.mapping import NONE, ROLES, Mapping, flag_of
from workbench.logs.mapping.question import Open
from workbench.logs.mapping.trials import Trials
from workbench.logs.scores import scoring
from workbench.logs.values import paths, times

_OF_A_TIME = {"time", "timestamp", "date", "datetime", "day", "created", "logged", "started", "tstamp", "ts"}


@dataclass(frozen=True)
class Known:
    """What the user has said of a file, and what it is read for."""

    mapping: Mapping = field(default_factory=Mapping)
    recorded: bool = True  # its replies are wanted, and not only its cases
    model: str | None = None
    has_mark: bool = False  # the score that passes has been given
    has_grader: bool = False  # a checker, a rubric or a file of scores will give the verdicts
    episodes: bool | None = None


@dataclass(frozen=True)
class Inferred:
    table: RowTable  # with the rows of one model
    fields: Fields
    mapping: Mapping
    open: Open | None = None


def infer(table: RowTable, known: Known, where: object) -> Inferred:
    """The likeliest mapping, with the point that it leaves open if no reading stands out."""
    found, mapping = _with_given(table, known.mapping, where)
    mapping = asked.with_prompt(found, mapping)
    if not mapping.paths("prompt"):
        return Inferred(table, found, mapping, _which_prompt(found, mapping))
    mapping = asked.with_the_rest(found, mapping)
    mapping = replace(mapping, model=mapping.model or models.field_of(table, found, mapping, known.model))
    if known.recorded and mapping.path("model"):
        kept = models.of_one(table, mapping.path("model"), known.model, where)
        found, table = found if len(kept.rows) == len(table.rows) else _with_given(kept, mapping, where)[0], kept
    hidden = models.columns_of_others(found, known.model) if known.recorded and known.model else set()
    own = {path: each for path, each in found.items() if path not in hidden or path in mapping.roles}
    mapping, point = _with_replies(table, own, mapping, known)
    mapping = mapping if known.mapping.prompt else asked.with_whole_prompt(own, mapping)
    mapping = replace(mapping, id=mapping.id or _id(found, mapping), time=mapping.time or _time(found, mapping))
    return Inferred(table, found, replace(mapping, leaks=leaks.of(found, mapping)), point)


def _with_given(table: RowTable, given: Mapping, where: object) -> tuple[Fields, Mapping]:
    """The fields, with any others that the user names, and the user's mapping with each name as the file spells it."""
    found, rows = fields.profile(table), [row for _, row in fields.sample_of(table)]

    def spelt(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: spelt(each) for key, each in value.items()}
        if isinstance(value, tuple):
            return tuple(map(spelt, value))
        return (
            value
            if value in (None, NONE)
            else paths.find(value, list(dict.fromkeys([*found, *table.names])), rows, where)
        )

    mapping = replace(given, **{role: spelt(getattr(given, role)) for role in ROLES})
    ruled = scoring.fields_in(mapping.pass_when, list(found), rows, where) if mapping.pass_when else []
    return found | {
        path: fields.field_at(path, rows) for path in (*mapping.roles, *ruled) if path not in found
    }, mapping


def _with_replies(table: RowTable, found: Fields, given: Mapping, known: Known) -> tuple[Mapping, Open | None]:
    """The mapping with its reply, reference and verdict."""
    if known.model and not given.reply and (own := list(filter(names.reply, models.columns_of(found, known.model)))):
        given = replace(given, reply=max(own, key=lambda path: (names.reply(path), found[path].length)))
    trials = Trials(table, replace(given, score=None, verdict=None, pass_when=None, answer=None))
    flags = [each for each in verdicts.flags(found, given) if not candidates.gives_labels(each, found)]
    pair = pairs.find(found, given, trials, flags, known.recorded)
    mapping = given.over(replace(given, reply=pair.reply, reference=pair.reference, answer=pair.answer))
    needs_trial = known.recorded and pair.reply and mapping.paths("reference") and _has_grades(found, mapping)
    trial = trials.of(pair.answer or pair.reply, mapping.path("reference")) if needs_trial else None
    are_episodes = known.recorded and episodes.column_of(table, mapping, known.episodes) is not None
    mapping, about_verdicts = verdicts.with_verdict(found, mapping, trial, known.has_mark, are_episodes)
    if not known.recorded:
        return replace(mapping, score=NONE if about_verdicts else mapping.score), None
    if pair.rivals:
        listed = " and ".join(map(repr, (pair.reply, *pair.rivals[:3])))
        return mapping, Open(f"{listed} could each be the reply", tuple(mapping.flags("reply")))
    unused = None if known.has_grader else verdicts.unused_score(found, mapping, trial)
    point = about_verdicts or unused
    return mapping, point and replace(point, otherwise="--score-column none leaves the file's own grades aside.")


def _has_grades(found: Fields, mapping: Mapping) -> bool:
    """Whether any field has still to be weighed against code's verdicts."""
    is_told = mapping.pass_when or mapping.score or mapping.verdict
    spare = [each for each in asked.free(found, mapping) if not names.is_usual("score", each.path)]
    return not is_told and any(each.is_flag or verdicts.may_be_a_grade(each) for each in spare)


def _which_prompt(found: Fields, mapping: Mapping) -> Open:
    """The question about a file with no prompt. It offers the first text that differs from row to row."""
    spare = [each for each in asked.free(found, mapping) if not each.is_object]
    spare = [each for each in spare if not asked.is_named_otherwise(each)] or spare
    likeliest = max(spare, key=lambda each: (each.is_prose and not each.is_constant, not each.numbers), default=None)
    flags = flag_of("prompt"), likeliest.path if likeliest else "NAME"
    return Open("no field stands out as the prompt", flags, "A --mapping can make a prompt of several fields.")


def _id(found: Fields, mapping: Mapping) -> str | None:
    def is_an_id(each: FieldProfile) -> bool:
        return each.is_unique and bool(names.words(names.last(each.path)) & {"id", "uuid", "uid", "idx", "key", "qid"})

    ids = filter(is_an_id, asked.free(found, mapping))
    return min((each.path for each in ids), key=lambda path: (names.last(path) != "id", path.count(".")), default=None)


def _time(found: Fields, mapping: Mapping) -> str | None:
    named = (each for each in asked.free(found, mapping) if names.words(names.last(each.path)) & _OF_A_TIME)
    dated = (each.path for each in named if each.mostly(lambda value: times.MOMENT.match(str(value)[:80]), 0.9))
    return min(dated, key=lambda path: path.count("."), default=None)
