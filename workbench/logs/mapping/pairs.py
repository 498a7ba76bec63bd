"""Finds the reply and the reference: the pair of fields that their names suggest and their rows bear out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import fmean

from workbench.checks.code import sql, suites
from workbench.checks.extract.phrases import normal
from workbench.core.records import Case
from workbench.core.text import canonical
from workbench.logs import chat, paths
from workbench.logs.mapping import asked, names
from workbench.logs.mapping.fields import Field, Fields
from workbench.logs.mapping.mapping import NONE, Mapping
from workbench.logs.mapping.trials import Trials

Hints = dict[str, float]  # by path
_MOST_TRIED = 4  # for each role
_GIVEN = 100.0
_ENDING = 300  # characters
_SOME, _NEARLY_ALL = 0.15, 0.97
_FEWEST_FOR_A_COPY = 20  # rows; fewer may all pass honestly


@dataclass(frozen=True)
class Pair:
    reply: str | None = None
    reference: str | None = None
    answer: str | None = None  # the field that holds what was extracted from the reply
    rivals: tuple[str, ...] = ()  # other fields that could as well be the reply


def find(fields: Fields, mapping: Mapping, trials: Trials, flags: Sequence[Field], recorded: bool) -> Pair:
    """The likeliest pair. `flags` are the fields that may hold the file's own verdict, the likeliest first."""
    replies, references = _reply_hints(fields, mapping, flags), _reference_hints(fields, mapping, flags)
    if not recorded:
        return _of_a_data_set(fields, replies, references)
    search = _Search(fields, trials, flags, replies, references)
    borne_out = search.best_pair()
    reply, reference = borne_out or _by_names(fields, replies, references, bool(flags or mapping.pass_when))
    if not reply:
        return Pair(None, reference)
    if reference and not mapping.reference and search.only_repeats(reference, reply):
        return Pair(reply, None, reference)
    spare = [
        each.path for each in asked.free(fields, mapping) if each.path != reference and not _overlap(each.path, reply)
    ]
    others = [
        each for each in spare if (names.is_extracted(each) if mapping.reply else replies.get(each, 0) >= names.WEAK)
    ]
    others.sort(key=lambda each: -replies.get(each, 0))
    fuller = (
        []
        if mapping.reply or canonical(reply) == "response"
        else [each for each in others if search.is_drawn_from(reply, each, reference)]
    )
    whole = max(fuller, key=lambda each: round(_share_ending_in(fields[each], fields[reply]), 1), default=reply)
    drawn = [each for each in (reply, *others) if search.is_drawn_from(each, whole, reference)]
    rivals = [each for each in others if each not in (*fuller, *drawn) and search.is_rival(each, reply, reference)]
    if not (borne_out or mapping.reply or (names.is_a_whole_reply(whole) and names.usual("reply", whole))):
        rivals += [each for each in spare if each not in rivals and _may_be_whole(fields[each], fields[whole])]
    return Pair(whole, reference, next((e for e in drawn if names.reply(e) > names.WEAK), None), tuple(rivals))


def _share_ending_in(whole: Field, answer: Field) -> float:
    return fmean(
        bool(short) and short in text[-_ENDING:] for text, short in zip(whole.texts, answer.texts, strict=True)
    )


def _may_be_whole(other: Field, reply: Field) -> bool:
    """Whether another field is called a response and holds other prose, so that names alone cannot choose."""
    is_copy = fmean(a == b for a, b in zip(other.texts, reply.texts, strict=True)) >= _NEARLY_ALL
    return (
        bool(names.usual("reply", other.path)) and names.is_a_whole_reply(other.path) and other.is_prose and not is_copy
    )


def _overlap(first: str, second: str) -> bool:
    return paths.holds(first, second) or paths.holds(second, first)


def _best(hints: Hints) -> Hints:
    return dict(
        sorted(((path, hint) for path, hint in hints.items() if hint > 0), key=lambda each: -each[1])[: 2 * _MOST_TRIED]
    )


def _reply_hints(fields: Fields, mapping: Mapping, flags: Sequence[Field]) -> Hints:
    if mapping.reply:
        return {} if mapping.reply == NONE else {mapping.reply: _GIVEN}
    hints: Hints = {}
    for field in asked.free(fields, replace(mapping, finish_reason=None)):
        is_usual, path = names.is_usual("reply", field.path), field.path
        if field.is_messages:
            hints[path] = names.usual("reply", path) or (5 if _ends_in_a_reply(field) else 0)
        elif is_usual or (field.is_usually_filled and not field.is_constant and field not in flags):
            hints[path] = names.reply(path) or (
                names.STRONG if field.is_an_answer or names.last(path) == "turns" else 0
            )
    if (prompt := mapping.path("prompt")) in fields and fields[prompt].is_messages and _ends_in_a_reply(fields[prompt]):
        hints[prompt] = 9
    filled = {path: hint for path, hint in hints.items() if fields[path].filled}
    return _best(filled if any(each >= names.STRONG for each in filled.values()) else hints)


def _ends_in_a_reply(field: Field) -> bool:
    return field.mostly(lambda each: "assistant" in [turn.role for turn in chat.messages(each)[-1:]])


def _reference_hints(fields: Fields, mapping: Mapping, flags: Sequence[Field]) -> Hints:
    if mapping.reference:
        return {} if mapping.reference == NONE else {mapping.path("reference"): _GIVEN}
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
        if (
            (outer := path.rpartition(".")[0]) in hints
            and hints[outer] >= names.STRONG
            and names.usual("reference", path)
        ):
            hints[path] = hints[outer] + (-0.01 if asks_for_json else 0.01)
    above_solution = names.usual("reference", "solution") + 0.01
    for path, field in spare.items():
        if names.last(path) in ("test", "tests", "test_code", "unit_tests", "test_cases") and field.mostly(
            suites.is_tests
        ):
            hints[path] = above_solution
        elif names.last(path) in ("sql", "query") and field.mostly(lambda each: sql.suits(str(each), Case("SQL"))):
            hints[path] = above_solution if "." not in path else names.STRONG
        elif names.is_usual("reference", path) and not field.filled:
            hints[path] = 0.5
        elif not hints.get(path) and field not in flags and _shares_values(field, fields):
            hints[path] = 1
    return _best(hints)


def _shares_values(field: Field, fields: Fields) -> bool:
    """Whether it holds the same few labels as a field that is named as a reply."""
    if names.reply(field.path) >= names.STRONG or not 1 < field.distinct <= len(field.filled) / 2:
        return False
    replies = [set(each.texts) for each in fields.values() if names.reply(each.path) >= names.STRONG]
    return any(fmean(text in each for text in field.texts) > 0.8 for each in replies)


def _of_a_data_set(fields: Fields, replies: Hints, references: Hints) -> Pair:
    """With no replies to try, the names decide. A lone `output` is then what is expected."""
    named = [path for path, hint in references.items() if hint >= names.STRONG or names.is_usual("reference", path)]
    is_scored = any(names.is_usual("score", path) for path in fields)
    lone = (
        []
        if is_scored
        else [path for path in list(replies)[:1] if canonical(path) == "output" and replies[path] < _GIVEN]
    )
    reference = next(iter(named or lone), None)
    said = (path for path, hint in replies.items() if hint >= 8 or (names.last(path) == "answer" and reference))
    return Pair(next((path for path in said if not (reference and _overlap(path, reference))), None), reference)


def _by_names(fields: Fields, replies: Hints, references: Hints, is_scored: bool) -> tuple[str | None, str | None]:
    """The pair where the rows show no agreement, as between long free texts."""
    strong = [path for path, hint in references.items() if hint >= names.STRONG or not fields[path].filled]
    reply = next((path for path, hint in replies.items() if hint >= names.STRONG and path not in strong[:1]), None)
    if not reply and (strong or is_scored):
        # A scored row needs no reference, so its lone `answer` or `solution` is the model's.
        spare = (
            path
            for path in replies
            if (is_scored and len(strong) == 1 and names.last(path) in ("answer", "solution")) or path not in strong[:1]
        )
        reply = next((path for path in spare if replies[path] >= 3 or (is_scored and fields[path].is_prose)), None)
    return reply, next((path for path in strong if not reply or not _overlap(path, reply)), None)


class _Search:
    def __init__(
        self, fields: Fields, trials: Trials, flags: Sequence[Field], replies: Hints, references: Hints
    ) -> None:
        self._fields, self._trials, self._flags = fields, trials, flags[:2]
        self._replies, self._references = replies, references

    def best_pair(self) -> tuple[str, str] | None:
        """The pair with the best names among those that the rows bear out."""
        # Beside a field that is named as a reply, one with a weak name is a source, a rationale or a grader's note.
        least = 3.0 if max(self._replies.values(), default=0) >= names.STRONG else 0
        listed = product(
            [each for each, hint in self._replies.items() if hint >= least][:_MOST_TRIED],
            list(self._references)[:_MOST_TRIED],
        )
        pairs = sorted((each for each in listed if not _overlap(*each)), key=lambda each: -self._prior(*each))
        if pairs and all(
            self._is_plain(path, name) for path, name in zip(pairs[0], ("response", "reference"), strict=True)
        ):
            return pairs[0]
        if not pairs or (len(pairs) == 1 and self._is_named_strongly(*pairs[0])):
            return pairs[0] if pairs else None
        evidence = {each: self._evidence(*each) for each in pairs}
        least = max(0.02, max(evidence.values()) * (0.6 if self._is_scored(*pairs[0]) else 0.25))
        borne_out = [
            each
            for each in pairs
            if evidence[each] >= least and (self._is_named_strongly(*each) or self._beats_chance(*each))
        ]
        if not borne_out:
            return None
        reply, reference = borne_out[0]
        # Of two references that give the same verdicts, the one with a usual name keeps the ids that it has had.
        same = (
            g
            for r, g in borne_out
            if r == reply
            and names.is_usual("reference", g)
            and not _overlap(g, reference)
            and self._agree(reply, g, reference)
        )
        return reply, reference if names.is_usual("reference", reference) else next(same, reference)

    def _is_plain(self, path: str, name: str) -> bool:
        return canonical(path) == name and not (path in self._fields and self._fields[path].is_object)

    def _prior(self, reply: str, reference: str) -> float:
        said, wanted = self._fields.get(reply), self._fields.get(reference)
        is_a_wrapper = (
            said and said.is_object and not (said.is_an_answer or said.is_written) and not (wanted and wanted.is_object)
        )
        prior = self._replies[reply] + self._references[reference] - (4 if is_a_wrapper else 0)
        return prior + (1 if names.counterparts(reply, reference) and self._references[reference] < 8 else 0)

    def _is_named_strongly(self, reply: str, reference: str) -> bool:
        is_paired = names.counterparts(reply, reference) or self._references[reference] >= names.STRONG
        return is_paired and (self._replies[reply] >= names.STRONG or names.last(reply) == "answer")

    def _is_scored(self, reply: str, reference: str) -> bool:
        return any(self._trials.of(reply, reference).agreement(flag) is not None for flag in self._flags)

    def _evidence(self, reply: str, reference: str) -> float:
        """How well the pair reproduces the file's verdicts, or else how often it passes without being a copy."""
        trial = self._trials.of(reply, reference)
        agreements = [
            found for flag in self._flags if flag.path != reference and (found := trial.agreement(flag)) is not None
        ]
        if agreements:
            return max(agreements)
        is_a_copy = self._is_a_copy(reply, reference) and not self._is_first(reply, reference)
        return 0 if is_a_copy else trial.share("pass")

    def _is_first(self, reply: str, reference: str) -> bool:
        """Whether both have usual names, and the best of their roles. A model may simply be that good."""
        is_best = (reply, reference) == (next(iter(self._replies)), next(iter(self._references)))
        return is_best and min(self._replies[reply], self._references[reference]) >= 7

    def _is_a_copy(self, reply: str, reference: str) -> bool:
        trial = self._trials.of(reply, reference)
        return (
            len(trial.verdicts) >= _FEWEST_FOR_A_COPY
            and trial.share("fail") <= 1 - _NEARLY_ALL
            and trial.share("pass") > 0.8
        )

    def _beats_chance(self, reply: str, reference: str) -> bool:
        trial, wanted = self._trials.of(reply, reference), self._fields.get(reference)
        # A long reply also mentions its own category or subject more often than another row's.
        if wanted and self._references[reference] <= names.WEAK and not trial.has_one_form:
            if self._fields[reply].length > 3 * wanted.length:
                return False
        return trial.share("pass") - self._trials.of(reply, reference, is_shuffled=True).share("pass") >= _SOME

    def _agree(self, reply: str, first: str, second: str) -> bool:
        a, b = self._trials.of(reply, first), self._trials.of(reply, second)
        return fmean(x == y for x, y in zip(a.verdicts, b.verdicts, strict=True)) >= 0.9

    def only_repeats(self, reference: str, reply: str) -> bool:
        """Whether a supposed reference is the model's own answer, as it also passes the rows that the file fails."""
        if not self._flags or names.last(reference) not in ("answer", "answers", "final_answer", "label", "solution"):
            return False
        trial = self._trials.of(reply, reference)
        told = zip(trial.verdicts_of(self._flags[0]), trial.verdicts, strict=True)
        failed = [ours for theirs, ours in told if theirs == "fail" and ours != "unverified"]
        return len(failed) >= _FEWEST_FOR_A_COPY / 2 and failed.count("pass") >= 0.9 * len(failed)

    def is_drawn_from(self, short: str, whole: str, reference: str | None) -> bool:
        """Whether one field holds the answers that were extracted from another, wrong ones too."""
        if short == whole or short not in self._fields or whole not in self._fields or not reference:
            return False
        answers, texts = self._fields[short], self._fields[whole]
        if texts.is_object and not (texts.is_written or texts.is_an_answer):
            return False
        if names.is_extracted(short) and names.is_a_whole_reply(whole) and texts.length > answers.length:
            return not (answers.is_object or self._is_a_copy(short, reference))
        if 2 * answers.length > texts.length or answers.is_object or names.reference(whole) >= names.STRONG:
            return False
        trial = self._trials.of(short, reference)
        wrong = [
            at for at, each in zip(trial.places, trial.verdicts, strict=True) if each == "fail" and answers.texts[at]
        ]
        is_quoted = [normal(answers.texts[at][:200]) in normal(texts.texts[at][-5_000:]) for at in wrong]
        other = self._trials.of(whole, reference)
        is_alike = trial.matches(other.verdicts) >= 0.85 and other.share("pass", "fail") > 0.3
        return bool(wrong) and (is_alike or (fmean(is_quoted) >= 0.7 and answers.length > 3))

    def is_rival(self, other: str, reply: str, reference: str | None) -> bool:
        """Whether another field is as well named as the reply, holds other text, and fits no worse."""
        if self._replies.get(other, 0) < self._replies[reply] - 1 or names.is_usual("reply", reply):
            return False
        mine, theirs = self._fields[reply], self._fields[other]
        pairs = zip(map(normal, mine.texts), map(normal, theirs.texts), strict=True)
        if fmean(a[:200] in b or b[:200] in a for a, b in pairs) >= _NEARLY_ALL or theirs.is_an_answer:
            return False
        if not 1 / 3 < theirs.length / max(1, mine.length) < 3:
            return False
        is_scored = reference and self._is_scored(reply, reference) and len(self._flags) == 1
        if not reference or (not is_scored and self._replies[other] == self._replies[reply] >= names.STRONG):
            return True
        margin = _SOME if is_scored else 0.5 * self._evidence(reply, reference)
        return self._evidence(other, reference) >= self._evidence(reply, reference) - margin
