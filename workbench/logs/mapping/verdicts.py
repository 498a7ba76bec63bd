"""Finds the file's own verdict and score. A pass mark or a direction that the file does not show is never guessed."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from workbench.core.text import canonical
from workbench.logs.mapping import asked, leaks, names
from workbench.logs.mapping.fields import FieldProfile, Fields
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.mapping.question import Open
from workbench.logs.mapping.trials import Tryout
from workbench.logs.scores import scoring
from workbench.logs.values import cells

_SAME = 0.98  # two flags that agree on this share of the rows are one verdict
_CLOSE, _ROUGHLY, _CLEARLY = 0.95, 0.85, 0.05
_FEWEST = 20  # rows; fewer may all pass honestly
_ENOUGH_BY_CODE = 0.6  # the share of replies that code must settle for a file's other scores to be mere metadata


def flags(fields: Fields, mapping: Mapping) -> list[FieldProfile]:
    """The fields of yes or no whose names or words say that yes is a pass, the likeliest first."""
    if named := [fields[path] for role in ("verdict", "score") for path in mapping.paths(role)]:
        return [each for each in named if each.is_flag][:1]
    found = [each for each in asked.free(fields, mapping) if each.is_flag and _hint(each)]
    return sorted(found, key=lambda each: -_hint(each))


def _hint(field: FieldProfile) -> float:
    hint = names.verdict(field.path)
    if not field.is_usually_filled and not names.is_usual("score", field.path):
        return 0
    is_an_answer = names.reply(field.path) >= names.STRONG or (
        names.reference(field.path) >= names.PLAINLY and not hint
    )
    if field.mostly(cells.is_a_grade) and not is_an_answer and not names.is_negative(field.path):
        hint = max(hint, 6)
    return hint if hint >= names.STRONG else 0


def with_verdict(
    fields: Fields, mapping: Mapping, trial: Tryout | None, has_mark: bool, are_episodes: bool
) -> tuple[Mapping, Open | None]:
    """The mapping with its verdict and score, and any question about them.

    `trial` has code's verdicts, if there are references. With `has_mark`, the user has given the score that passes.
    """
    if mapping.pass_when:
        named = [fields[path] for path in scoring.fields_in(mapping.pass_when, list(fields)) if path in fields]
        spare = [each for each in named if each.path not in mapping.roles]
        numeric = [each.path for each in (*spare, *_plain_scores(fields, mapping)) if each.numbers and not each.is_flag]
        return replace(mapping, score=mapping.score or next(iter(numeric), None)), None
    if mapping.score or mapping.verdict:
        return (mapping, None) if mapping.verdict else _by_score(mapping, fields.get(mapping.path("score")), has_mark)
    found = [each for each in flags(fields, mapping) if not _is_about_the_call(each, fields, mapping, trial)]
    score = next(iter(_plain_scores(fields, mapping, are_episodes)), None)
    if score and (not found or has_mark or (_hint(found[0]) < 8 and not _unmarked(score, has_mark))):
        return _by_score(replace(mapping, score=score.path), score, has_mark)
    if found := found or _agreeing_with_code(fields, mapping, trial):
        best, *rivals = _likeliest(found, trial)
        chosen = replace(mapping, score=score.path, verdict=best.path) if score else replace(mapping, score=best.path)
        return chosen, _which_flag(best, rivals) if rivals else _contradicted(best, fields, mapping)
    return mapping, None


def _plain_scores(fields: Fields, mapping: Mapping, are_episodes: bool = False) -> list[FieldProfile]:
    """The fields that are called a score and hold numbers. A `grade` beyond 1 is a school's."""

    def is_plain(field: FieldProfile) -> bool:
        name = canonical(field.path)
        is_a_share = all(0 <= each <= 1 for each in field.numbers)
        return name == "score" or (is_a_share and (name == "grade" or (are_episodes and name == "reward")))

    return [e for e in asked.free(fields, mapping) if is_plain(e) and (e.numbers or not e.filled) and not e.is_flag]


def _by_score(mapping: Mapping, score: FieldProfile | None, has_mark: bool) -> tuple[Mapping, Open | None]:
    """The mapping, with any question about its score. One that is only ever 0 or 100 passes at 100."""
    if score and set(score.numbers) == {0, 100} and not (has_mark or names.is_negative(score.path)):
        return replace(mapping, pass_when=likeliest_rule(score)), None
    return mapping, _unmarked(score, has_mark)


def _unmarked(score: FieldProfile | None, has_mark: bool) -> Open | None:
    """The question about a score whose scale or direction the file does not show."""
    if not score or not score.filled:
        return None
    if names.is_negative(score.path):
        return _which_mark(score, f"{score.path!r} seems to be worse when it is higher")
    if score.is_flag or (score.numbers and (has_mark or all(0 <= each <= 1 for each in score.numbers))):
        return None
    return _which_mark(score, f"{score.path!r} holds {score.looks_like}, and nothing says which of them pass")


def _is_about_the_call(flag: FieldProfile, fields: Fields, mapping: Mapping, trial: Tryout | None) -> bool:
    """Whether a `success` only says that the model answered, as it has nothing to do with being right."""
    if names.is_usual("score", flag.path):
        return False
    if names.may_be_of_the_call(flag.path) and (reply := fields.get(mapping.path("reply"))) and not reply.is_messages:
        answered = [cells.truth(told) for told, text in zip(flag.values, reply.texts, strict=True) if text]
        if len(answered) >= _FEWEST and False not in answered:
            return True
    if not trial or trial.share("fail") < 0.1 or trial.share("pass") < 0.1:
        return False
    told = zip(trial.verdicts_of(flag), trial.verdicts, strict=True)
    return fmean(theirs == "pass" for theirs, ours in told if ours == "fail") >= _CLOSE


def _contradicted(flag: FieldProfile, fields: Fields, mapping: Mapping) -> Open | None:
    """The question about a `success` that says yes to many rows which another grade plainly fails."""
    others = [each for each in asked.free(fields, mapping) if each != flag and may_be_a_grade(each)]
    for other in others if names.may_be_of_the_call(flag.path) else []:
        passed = [grade for told, grade in zip(flag.values, other.values, strict=True) if cells.truth(told)]
        failed = sum(cells.score(each) == 0 or _told_in(str(each)) == [False] for each in passed)
        if names.verdict(other.path) >= names.STRONG and failed > 2 * _CLEARLY * len(passed):
            return _which_mark(other, f"{flag.path!r} and {other.path!r} could each be the verdict, and they differ")
    return None


def _agreeing_with_code(fields: Fields, mapping: Mapping, trial: Tryout | None) -> list[FieldProfile]:
    """The flags, under any name, that repeat code's verdicts. One whose name says what it is about may be a cause."""
    if not trial:
        return []
    settles_more = trial.share("unverified") >= _CLEARLY and min(trial.share("pass"), trial.share("fail")) >= 0.15

    def agrees(flag: FieldProfile) -> bool:
        share = trial.matches(trial.verdicts_of(flag))
        if names.says_nothing(flag.path):
            return share >= _ROUGHLY and (trial.agreement(flag) or 0) >= 0.5
        return settles_more and share >= _CLOSE

    return [each for each in asked.free(fields, mapping) if each.is_flag and agrees(each)]


def _likeliest(found: Sequence[FieldProfile], trial: Tryout | None) -> list[FieldProfile]:
    """The flag to go by, with any others that are as well named and that code cannot tell from it."""
    varied = [each for each in found if not each.is_constant] or found
    best = varied[0]
    rivals = [each for each in varied[1:] if _hint(each) >= _hint(best) - 0.5 and _share_alike(each, best) < _SAME]
    if not rivals or names.is_usual("score", best.path):
        return [best]
    if trial and trial.share("pass", "fail") >= _ENOUGH_BY_CODE:
        fits = {each.path: trial.matches(trial.verdicts_of(each)) for each in (best, *rivals)}
        first, second, *_ = sorted((best, *rivals), key=lambda each: -fits[each.path])
        if fits[first.path] >= _CLOSE and fits[first.path] - fits[second.path] >= _CLEARLY:
            return [first]
    return [best, *rivals]


def _share_alike(first: FieldProfile, second: FieldProfile) -> float:
    pairs = zip(map(cells.truth, first.values), map(cells.truth, second.values), strict=True)
    return fmean([a == b for a, b in pairs if None not in (a, b)] or [1])


def _which_flag(best: FieldProfile, rivals: Sequence[FieldProfile]) -> Open:
    listed = " and ".join(repr(each.path) for each in (best, *rivals[:3]))
    return Open(f"{listed} could each be the verdict, and they differ", ("--score-column", best.path))


def _which_mark(score: FieldProfile, cause: str) -> Open:
    return Open(cause, ("--pass-when", likeliest_rule(score)))


def likeliest_rule(score: FieldProfile) -> str:
    """When a row would pass, if this field were its grade."""
    name, is_worse = scoring.as_name(score.path), names.is_negative(score.path)
    if score.is_flag:
        rule = f"not {name}" if is_worse else name
    elif score.numbers:
        low, high = min(score.numbers), max(score.numbers)
        above = [each for each in score.numbers if each > (low + high) / 2] or [high]
        mark = 0.5 if 0 <= low <= high <= 1 else min(above)
        rule = f"{name} {'<' if is_worse else '>='} {mark:g}"
    else:
        labels = [each for each, _ in Counter(filter(None, score.texts)).most_common()]
        commonest = next((each for each in labels if _praises(each)), labels[0])
        rule = f"{name} == {json.dumps(commonest[:100], ensure_ascii=False)}"
    return rule


def unused_score(fields: Fields, mapping: Mapping, trial: Tryout | None) -> Open | None:
    """The question to ask of a file that has been graded, where nothing that we can read gives its verdicts."""
    if mapping.pass_when or mapping.score or mapping.verdict:
        return None
    graded = [each for each in asked.free(fields, mapping) if may_be_a_grade(each) or _praises_and_blames(each)]
    if not graded or (trial and trial.share("pass", "fail") >= _ENOUGH_BY_CODE):
        return None
    graded += [
        each for each in asked.free(fields, mapping) if each not in graded and leaks.has_labels_of(each, graded[0])
    ]
    best = max(graded, key=lambda each: (names.verdict(each.path), bool(re.search("final|overall|f1", each.path))))
    listed = ", ".join(repr(each.path) for each in graded[:6])
    return _which_mark(best, f"it has been graded ({listed}), but nothing says when a row passes")


def may_be_a_grade(field: FieldProfile) -> bool:
    return _is_named_a_grade(field) or _has_grades_in_words(field)


def _is_named_a_grade(field: FieldProfile) -> bool:
    is_a_label = field.distinct <= 6 and field.length < 30 and not field.is_object
    is_given = field.mostly(lambda each: not cells.is_blank_score(each))
    return (
        is_given
        and names.is_graded(field.path)
        and field.is_usually_filled
        and not field.is_constant
        and bool(field.is_flag or field.numbers or is_a_label)
    )


def _has_grades_in_words(field: FieldProfile) -> bool:
    """Whether it holds a few labels such as `mostly true` and `partly correct`, under any name."""
    is_labelled = _has_short_labels(field) and names.reference(field.path) < names.WEAK
    return is_labelled and field.mostly(lambda each: _told_in(str(each)), 0.7) and not names.reply(field.path)


def _praises_and_blames(field: FieldProfile) -> bool:
    """Whether its few labels include words for right and for wrong. Then it grades, even if it is called `label`."""
    labels = set(field.texts) if _has_short_labels(field) and not field.is_flag else ()
    return any(map(_praises, labels)) and any(_told_in(label) == [False] for label in labels)


def _has_short_labels(field: FieldProfile) -> bool:
    return field.looks_like.endswith("labels") and field.length < 30


def _told_in(label: str) -> list[bool]:
    return [told for word in re.findall(r"[^\W\d_]{4,}", label) if (told := cells.truth(word)) is not None]


def _praises(label: str) -> bool:
    return _told_in(label) == [True]
