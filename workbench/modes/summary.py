"""What is known of a whole source: whose fault its failures are, what was retrieved, and which labels are confused."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workbench.core.statistics.stats import Rate
from workbench.modes.mode import Confusion

NO_LABEL = "(invalid)"  # stands for what was given, when that is none of the labels
_WIDEST_MATRIX = 8  # labels


class Retrieval(NamedTuple):
    """How a pipeline fared at finding the answer, and at using it."""

    found: int
    found_and_right: int
    missed: int
    missed_and_right: int

    def __str__(self) -> str:
        found, used = Rate(self.found, self.found + self.missed), Rate(self.found_and_right, self.found)
        otherwise = f", against {Rate(self.missed_and_right, self.missed)} when it was not" if self.missed else ""
        return (
            f"The answer was retrieved in {found} of {found.total:,} cases. "
            f"When it was, {used} of the replies were right{otherwise}."
        )


@dataclass(frozen=True)
class Labels:
    """A classification's confusion matrix, as the count of each right label with each that was given."""

    cells: Sequence[Confusion] = ()

    def _totals(self) -> tuple[Counter[str], Counter[str], Counter[str]]:
        """For each label, the cases that have it, those that were given it, and those that both hold of."""
        due, given, right = Counter[str](), Counter[str](), Counter[str]()
        for expected, got, cases in self.cells:
            due[expected] += cases
            given[got] += cases
            right[got] += cases if got == expected else 0
        return due, given, right

    @property
    def invalid(self) -> Rate:
        due, given, _ = self._totals()
        return Rate(given[NO_LABEL], due.total())

    def scores(self) -> list[tuple[str, Rate, Rate]]:
        """Each label with its precision and its recall, those that are missed most often first."""
        due, given, right = self._totals()
        labels = sorted((due | given).keys() - {NO_LABEL}, key=lambda each: (right[each] - due[each], each))
        return [(each, Rate(right[each], given[each]), Rate(right[each], due[each])) for each in labels]

    def table(self) -> list[tuple[str, ...]]:
        """A header, and a row for each label. With many labels, their commonest mistakes stand in for the matrix."""
        scores, counts = self.scores(), {(each.expected, each.got): each.cases for each in self.cells}
        given = [label for label, _, _ in scores] + ([NO_LABEL] if self.invalid.count else [])
        is_whole = len(scores) <= _WIDEST_MATRIX

        def mistakes(label: str) -> list[str]:
            if is_whole:
                return [f"{counts.get((label, each), 0):,}" for each in given]
            wrong = Counter({got: n for (expected, got), n in counts.items() if expected == label != got})
            return [", ".join(f"{got} ({count:,})" for got, count in wrong.most_common(2))]

        def share(rate: Rate) -> str:
            return f"{rate.value:.0%}" if rate.total else "-"

        last = [f"→ {each}" for each in given] if is_whole else ["most often taken for"]
        rows = [(e, f"{recall.total:,}", share(exact), share(recall), *mistakes(e)) for e, exact, recall in scores]
        return [("right label", "cases", "precision", "recall", *last), *rows]

    def as_json(self) -> dict[str, Any]:
        def share(rate: Rate) -> float | None:
            return rate.value if rate.total else None

        return {
            "labels": [
                {"label": label, "cases": recall.total, "precision": share(precision), "recall": share(recall)}
                for label, precision, recall in self.scores()
            ],
            "invalid": self.invalid.count,
            "matrix": [each._asdict() for each in self.cells],
        }


@dataclass(frozen=True)
class Summary:
    blame: Mapping[str, int] = field(default_factory=dict)  # the cases that went wrong, by whose fault that is
    retrieval: Retrieval | None = None
    labels: Labels | None = None
    confusions: tuple[Confusion, ...] = ()  # the commonest, where answers are choices and there is no matrix
    blamed_by: Mapping[str, str] = field(default_factory=dict)  # by rule, whose fault the failures that it holds are

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Summary:
        labels, retrieval = stored["labels"], stored["retrieval"]
        return cls(
            stored["blame"],
            retrieval and Retrieval(*retrieval),
            labels and Labels([Confusion(*each) for each in labels["cells"]]),
            tuple(Confusion(*each) for each in stored["confusions"]),
            stored.get("blamed_by", {}),
        )
