"""Finds the reply and the reference: the pair of fields that their names suggest and their rows bear out."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from workbench.core.text import canonical
from workbench.logs.mapping import asked, candidates, names
from workbench.logs.mapping.candidates import GIVEN, Hints
from workbench.logs.mapping.evidence import NEARLY_ALL, Clues
from workbench.logs.mapping.fields import FieldProfile, Fields
from workbench.logs.mapping.mapping import Mapping
from workbench.logs.mapping.trials import Trials
from workbench.logs.values import paths

_ENDING = 300  # characters


@dataclass(frozen=True)
class Pair:
    reply: str | None = None
    reference: str | None = None
    answer: str | None = None  # the field that holds what was extracted from the reply
    rivals: tuple[str, ...] = ()  # other fields that could as well be the reply


def find(fields: Fields, mapping: Mapping, trials: Trials, flags: Sequence[FieldProfile], recorded: bool) -> Pair:
    """The likeliest pair. `flags` are the fields that may hold the file's own verdict, the likeliest first."""
    replies, references = candidates.replies(fields, mapping, flags), candidates.references(fields, mapping, flags)
    if not recorded:
        return _of_a_data_set(fields, replies, references)
    evidence = Clues(fields, trials, flags, replies, references)
    borne_out = evidence.best_pair()
    reply, reference = borne_out or _by_names(fields, replies, references, bool(flags or mapping.pass_when))
    if not reply:
        return Pair(None, reference)
    if reference and not mapping.reference and evidence.only_repeats(reference, reply):
        return Pair(reply, None, reference)
    spare = [e.path for e in asked.free(fields, mapping) if e.path != reference and not paths.overlap(e.path, reply)]
    if mapping.reply:
        others = list(filter(names.is_extracted, spare))
    else:
        others = [each for each in spare if replies.get(each, 0) >= names.WEAK]
    others.sort(key=lambda each: -replies.get(each, 0))
    # What agrees best with the reference is often an answer that was extracted from the whole reply.
    may_be_extracted = not mapping.reply and canonical(reply) != "response"
    fuller = [each for each in others if may_be_extracted and evidence.is_drawn_from(reply, each, reference)]
    whole = max(fuller, key=lambda each: round(_share_ending_in(fields[each], fields[reply]), 1), default=reply)
    drawn = [each for each in (reply, *others) if evidence.is_drawn_from(each, whole, reference)]
    rivals = [each for each in others if each not in (*fuller, *drawn) and evidence.is_rival(each, reply, reference)]
    if not (borne_out or mapping.reply or (names.is_a_whole_reply(whole) and names.usual("reply", whole))):
        rivals += [each for each in spare if each not in rivals and _may_be_whole(fields[each], fields[whole])]
    return Pair(whole, reference, next((e for e in drawn if names.reply(e) > names.WEAK), None), tuple(rivals))


def _share_ending_in(whole: FieldProfile, answer: FieldProfile) -> float:
    return fmean(
        bool(short) and short in text[-_ENDING:] for text, short in zip(whole.texts, answer.texts, strict=True)
    )


def _may_be_whole(other: FieldProfile, reply: FieldProfile) -> bool:
    """Whether another field is called a response and holds other prose, so that names alone cannot choose."""
    is_copy = fmean(a == b for a, b in zip(other.texts, reply.texts, strict=True)) >= NEARLY_ALL
    return (
        bool(names.usual("reply", other.path)) and names.is_a_whole_reply(other.path) and other.is_prose and not is_copy
    )


def _of_a_data_set(fields: Fields, replies: Hints, references: Hints) -> Pair:
    """With no replies to try, the names decide. A lone `output` is then what is expected."""
    named = [path for path, hint in references.items() if hint >= names.STRONG or names.is_usual("reference", path)]
    is_scored = any(names.is_usual("score", path) for path in fields)
    lone = [path for path in list(replies)[:1] if canonical(path) == "output" and replies[path] < GIVEN]
    reference = next(iter(named if named or is_scored else lone), None)
    said = (path for path, hint in replies.items() if hint >= 8 or (names.last(path) == "answer" and reference))
    return Pair(next((path for path in said if not (reference and paths.overlap(path, reference))), None), reference)


def _by_names(fields: Fields, replies: Hints, references: Hints, is_scored: bool) -> tuple[str | None, str | None]:
    """The pair where the rows show no agreement, as between long free texts."""
    strong = [path for path, hint in references.items() if hint >= names.STRONG or not fields[path].filled]
    reply = next((path for path, hint in replies.items() if hint >= names.STRONG and path not in strong[:1]), None)
    if not reply and (strong or is_scored):
        # A lone `answer` or `solution` is the model's if the row is scored, or the reference has a place that is empty.
        is_left_empty = any(not each.filled and names.reference(each.path) >= names.PLAINLY for each in fields.values())
        own = ("answer", "solution") if is_left_empty or (is_scored and len(strong) == 1) else ()
        spare = (path for path in replies if names.last(path) in own or path not in strong[:1])
        reply = next((path for path in spare if replies[path] >= 3 or (is_scored and fields[path].is_prose)), None)
    return reply, next((path for path in strong if not reply or not paths.overlap(path, reply)), None)
