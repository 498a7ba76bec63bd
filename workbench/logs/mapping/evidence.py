"""What the rows show of the fields that may be the reply and the reference."""

from collections.abc import Sequence
from itertools import product
from statistics import fmean

from workbench.checks.extract.phrases import normal
from workbench.core.text import canonical
from workbench.logs.mapping import names
from workbench.logs.mapping.candidates import MOST_TRIED, Hints
from workbench.logs.mapping.fields import FieldProfile, Fields
from workbench.logs.mapping.trials import Trials
from workbench.logs.values import paths

NEARLY_ALL = 0.97
_SOME = 0.15
_A_QUOTATION = 40  # characters
_ANYONES = "answer", "answers", "final_answer", "label", "solution"  # names that do not say whose it is
_FEWEST_FOR_A_COPY = 20  # rows; fewer may all pass honestly


class Clues:
    def __init__(
        self, fields: Fields, trials: Trials, flags: Sequence[FieldProfile], replies: Hints, references: Hints
    ) -> None:
        self._fields, self._trials, self._flags = fields, trials, flags[:2]
        self._replies, self._references = replies, references

    def best_pair(self) -> tuple[str, str] | None:
        """The pair with the best names among those that the rows bear out."""
        # Beside a field that is named as a reply, one with a weak name is a source, a rationale or a grader's note.
        least = 3.0 if max(self._replies.values(), default=0) >= names.STRONG else 0
        listed = product(
            [each for each, hint in self._replies.items() if hint >= least][:MOST_TRIED],
            list(self._references)[:MOST_TRIED],
        )
        pairs = sorted((each for each in listed if not paths.overlap(*each)), key=lambda each: -self._prior(*each))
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
            and not paths.overlap(g, reference)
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
            and trial.share("fail") <= 1 - NEARLY_ALL
            and trial.share("pass") > 0.8
        )

    def _beats_chance(self, reply: str, reference: str) -> bool:
        trial, wanted = self._trials.of(reply, reference), self._fields.get(reference)
        # A long reply also mentions its own category or subject more often than another row's.
        is_weak = self._references[reference] <= names.WEAK and not trial.has_one_form
        if is_weak and wanted and self._fields[reply].length > 3 * wanted.length:
            return False
        return trial.share("pass") - self._trials.of(reply, reference, is_shuffled=True).share("pass") >= _SOME

    def _agree(self, reply: str, first: str, second: str) -> bool:
        a, b = self._trials.of(reply, first), self._trials.of(reply, second)
        return fmean(x == y for x, y in zip(a.verdicts, b.verdicts, strict=True)) >= 0.9

    def only_repeats(self, reference: str, reply: str) -> bool:
        """Whether a supposed reference is the model's own answer, as it also passes the rows that the file fails."""
        is_named = names.reference(reference) >= names.STRONG and names.last(reference) not in _ANYONES
        if not self._flags or is_named or reply not in self._fields or reference not in self._fields:
            return False
        trial, said, wanted = (
            self._trials.of(reply, reference),
            self._fields[reply].texts,
            self._fields[reference].texts,
        )
        told = zip(trial.places, trial.verdicts_of(self._flags[0]), trial.verdicts, strict=True)
        repeats = [
            ours == "pass" or is_quoted
            for at, theirs, ours in told
            for is_quoted in [len(wanted[at]) > _A_QUOTATION and wanted[at] in said[at]]
            if theirs == "fail" and (is_quoted or ours != "unverified")
        ]
        return len(repeats) >= _FEWEST_FOR_A_COPY / 2 and fmean(repeats) >= 0.9

    def is_drawn_from(self, short: str, whole: str, reference: str | None) -> bool:
        """Whether one field holds the answers that were extracted from another, wrong ones too."""
        if short == whole or short not in self._fields or whole not in self._fields or not reference:
            return False
        answers, texts = self._fields[short], self._fields[whole]
        if texts.is_object and not (texts.is_written or texts.is_an_answer):
            return False
        if names.is_extracted(short) and names.is_a_whole_reply(whole) and texts.length > answers.length:
            return not (answers.is_object or self._is_a_copy(short, reference))
        if answers.is_object or names.reference(whole) >= names.STRONG:
            return False
        if 2 * answers.length > texts.length:
            return _is_left_empty_where_unread(answers, texts)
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
        if fmean(a[:200] in b or b[:200] in a for a, b in pairs) >= NEARLY_ALL or theirs.is_an_answer:
            return False
        if not 1 / 3 < theirs.length / max(1, mine.length) < 3:
            return False
        is_scored = reference and self._is_scored(reply, reference) and len(self._flags) == 1
        if not reference or (not is_scored and self._replies[other] == self._replies[reply] >= names.STRONG):
            return True
        margin = _SOME if is_scored else 0.5 * self._evidence(reply, reference)
        return self._evidence(other, reference) >= self._evidence(reply, reference) - margin


def _is_left_empty_where_unread(answers: FieldProfile, texts: FieldProfile) -> bool:
    """Whether one field repeats another, but for the rows where a parser made nothing of it."""
    pairs = [(normal(short[:200]), normal(text[:200])) for short, text in zip(answers.texts, texts.texts, strict=True)]
    read = [short == text for short, text in pairs if short]
    return bool(read) and fmean(read) >= 0.9 and any(text and not short for short, text in pairs)
