"""Finds, case by case, the evidence that a failure is not the model's fault."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from workbench.checks import logged
from workbench.core.records import LOW_SCORE, Result
from workbench.core.settings import LEVEL
from workbench.core.statistics import stats
from workbench.core.statistics.sampling import evenly
from workbench.core.statistics.stats import Rate
from workbench.modes.blame.faults import Fault
from workbench.modes.boundary import Boundary
from workbench.modes.mode import MISS, hit
from workbench.modes.populations.base import Population
from workbench.modes.rules import listed
from workbench.modes.rules.drawn.grid import Mask

_OF_THE_REPLY = {"call_failed": Fault.CALL_FAILED, "reply_empty": Fault.EMPTY, "reply_cut_off": Fault.CUT_OFF}
_LOOPS = Boundary("reply_loops")  # such a reply would never have ended, whatever the limit
_SAMPLED = 300
_AGREES = 0.8  # of the passes
_MOSTLY = 0.7
_COME_FROM = 0.6  # of the right answers. With fewer in a text, they are worked out from it or known without it.
_MOST_MESSAGES, _LONGEST_MESSAGE = 20, 300
_MESSAGE = re.compile(r"error|exception|traceback|time[d ]*out|\blimit|exceeded|\bfailed\b|unavailable", re.IGNORECASE)


class Faults:
    """The rules that would clear the model in one population, and the fault of each of its results."""

    def __init__(self, population: Population) -> None:
        self._population = population
        self._passed = np.array([result.verdict == "pass" for result in population.results], dtype=bool)
        self.rules = dict(_OF_THE_REPLY)  # a failure goes with the first that holds of it
        self.retrieval = ""  # the relation that says whether the answer was retrieved
        self.not_offered = ""  # the rule for a right label or option that the prompt lacks, where it has the others
        if self._omits_replies():
            del self.rules["reply_empty"]
        if not population.evidence.family:
            self._add_messages_of_a_harness()
            self._add_the_grader()
            self._add_unreported_cut_offs()
            self._add_missing_answers()
        flawed = population.evidence.flawed
        self.each = [Fault.SUSPECT if each.case.id in flawed else Fault.MODEL for each in population.results]
        for rule, fault in reversed(self.rules.items()):
            rows = self._rows(rule)
            if fault is Fault.CUT_OFF and (cut := list(compress(population.results, rows))):
                rows[rows] = np.logical_not(_LOOPS.contains([each.case for each in cut], cut))
            for at in np.flatnonzero(rows):
                self.each[at] = fault

    def _rows(self, rule: str) -> Mask:
        return np.array(self._population.contains(Boundary(rule), self._population.results), dtype=bool)

    def _fails_more(self, rows: Mask, among: Mask) -> bool:
        return listed.p_greater(self._population.results, rows, "fail", among) <= LEVEL / 5

    def _omits_replies(self) -> bool:
        """Whether the file itself passes many empty replies, which then were only left out of it."""
        empty = [each.reply for each in self._population.results if not each.has_reply]
        theirs = (logged.stated(each, self._population.evidence.settings.pass_score) for each in empty)
        passed = sum(bool(each and each.verdict == "pass") for each in theirs)
        return passed > len(empty) / 4 or len(empty) == len(self._population.results)

    def _add_messages_of_a_harness(self) -> None:
        """Adds each reply that recurs word for word, never passes, and speaks of an error or a limit."""
        results = self._population.results
        passing = {result.reply.text.strip() for result in compress(results, self._passed)}
        for text, count in Counter(result.reply.text.strip() for result in results).most_common(_MOST_MESSAGES):
            if count > 2 and len(text) <= _LONGEST_MESSAGE and text not in passing and _MESSAGE.search(text):
                self.rules[f"reply == {text!r}"] = Fault.CALL_FAILED

    def _add_the_grader(self) -> None:
        """A lenient grading counts only if it goes with the verdicts. If not, those are about something else."""
        from workbench.checks import lenient

        sides = ([each for each in self._population.results if each.verdict == side] for side in ("pass", "fail"))
        of_passes, of_failures = (Rate.of(map(lenient.passes, evenly(each, _SAMPLED))) for each in sides)
        if not of_passes.total or of_passes.value >= _AGREES or stats.p_greater(of_passes, of_failures) <= LEVEL:
            self.rules["failed_though_right"] = Fault.TOO_STRICT

    def _add_unreported_cut_offs(self) -> None:
        """A log may not say why a reply ended. Those that break off were cut if they alone reach the greatest length.

        Code and JSON never end as a sentence does, so those that break off must be the fewer, and mostly wrong.
        """
        rows, others = self._rows("reply_breaks_off"), ~self._rows("reply_cut_off")
        if not 0 < rows.mean() <= 0.5 or self._passed[rows].mean() > 1 - _MOSTLY:
            return
        lengths = np.array([len(result.reply.text) for result in self._population.results])
        usual, longest = np.median(lengths[rows]), np.quantile(lengths, 0.98)
        if usual > max(np.quantile(lengths[~rows], _MOSTLY), _MOSTLY * longest) and self._fails_more(rows, others):
            self.rules["reply_breaks_off"] = Fault.CUT_OFF

    def _add_missing_answers(self) -> None:
        """Adds the place that right answers come from, if cases fail more where it lacks theirs."""
        population = self._population
        is_chosen = population.evidence.grading.labels or any(case.options for case in population.cases[:_SAMPLED])
        for relation in population.related.holding_the_answer():
            held, missing = self._rows(relation.name), self._rows(rule := f"not {relation.name}")
            if (held & self._passed).sum() <= _COME_FROM * ((held | missing) & self._passed).sum():
                continue
            is_offered = relation.second == "whole_prompt"
            self.retrieval = "" if is_offered else relation.name
            self.not_offered = rule if is_offered and is_chosen else ""
            if self._fails_more(missing, held | missing):
                self.rules[rule] = Fault.NOT_OFFERED if self.not_offered else Fault.NOT_RETRIEVED
            return

    def count(self, inside: Sequence[bool] | None = None) -> Counter[Fault]:
        """The faults of the results that went wrong: all of them, or those `inside` a boundary."""
        found = zip(self._population.results, self.each, inside or [True] * len(self.each), strict=True)
        return Counter(
            fault for result, fault, is_in in found if is_in and hit(result, MISS) and result.origin != "experiment"
        )

    def fault_of(self, inside: Sequence[bool]) -> Fault:
        """A mode's fault. It is the model's, unless most of its failures are someone else's."""
        counts = self.count(inside)
        of_the_model = counts.pop(Fault.MODEL, 0)
        if counts.total() > of_the_model:
            return counts.most_common(1)[0][0]
        failures = [each for each in compress(self._population.results, inside) if each.failed]
        return Fault.UNCHECKED if failures and all(map(_is_taken_on_trust, failures)) else Fault.MODEL


def _is_taken_on_trust(result: Result) -> bool:
    """Whether only the log's own grader says that the reply is wrong."""
    case = result.case
    return result.checked.symptom == LOW_SCORE and case.reference is None and not (case.episode or result.label)
