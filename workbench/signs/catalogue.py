"""The signs, each with a plain reading, and how a sign is scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from workbench.core.settings import Stored
from workbench.core.statistics import stats

_FEWEST = 5


@dataclass(frozen=True)
class SignGuide:
    measure: str  # the measurement that gives it
    shows: str
    cannot_show: str
    try_next: str
    circular: bool = False  # it is computed from the right answer, so that it separates is no news


_UNSURE = "A model can be sure and wrong."
_NO_CAUSE = "Where a model looks is not why it answers."
_ABSTAIN = "If it separates, use it as a threshold for abstaining, and test that on new cases."
_VOTE = "If failures vary more, try an intervention with step-by-step reasoning or a lower temperature."
_COMPARE = "Compare it with the length controls before trusting it."
_NO_EXPLANATION = "Length is no explanation."
_DISTRUST = "Distrust any sign that separates no better than this."
GUIDES = {
    "token confidence": SignGuide("logprobs", "The mean probability of the reply's tokens.", _UNSURE, _ABSTAIN),
    "token entropy": SignGuide(
        "logprobs",
        "How spread out the likeliest tokens were, on average.",
        "It sees only the five likeliest.",
        _ABSTAIN,
    ),
    "token margin": SignGuide(
        "logprobs",
        "The narrowest lead of a chosen token over its runner-up.",
        "The close call may be about wording.",
        "Look at which token was the close call.",
    ),
    "consistency": SignGuide("samples", "The share of samples that agree with the commonest answer.", _UNSURE, _VOTE),
    "answer entropy": SignGuide(
        "samples", "How varied the sampled answers are, in bits.", "Free text can vary and mean the same.", _VOTE
    ),
    "flips under rewording": SignGuide(
        "rewording",
        "The share of harmless rewordings that change the answer.",
        "It does not say which answer is right.",
        "Probe the data set with moves, to find the rewording that matters.",
    ),
    "word reliance": SignGuide(
        "occlusion",
        "The share of the prompt's words whose removal changes the answer.",
        "Removing a word can make the question meaningless.",
        "Look for a word that should matter and does not; edit it and ask again.",
    ),
    "right answer's probability": SignGuide(
        "internals",
        "The probability of the right answer where the reply gave its own.",
        "It is low in failures almost by definition.",
        "If it is a close second, try examples or sampling; if tiny, test prerequisites.",
        circular=True,
    ),
    "right answer's rank": SignGuide(
        "internals",
        "The worst rank of any of the right answer's tokens.",
        "It is above 1 in greedy failures by definition.",
        "A rank of 2 or 3 suggests an intervention; hundreds, missing knowledge.",
        circular=True,
    ),
    "attention entropy": SignGuide("internals", "How widely attention is spread while answering.", _NO_CAUSE, _COMPARE),
    "attention Gini": SignGuide(
        "internals", "How much attention is held by a few tokens while answering.", _NO_CAUSE, _COMPARE
    ),
    "attribution spread": SignGuide(
        "internals",
        "How evenly the answer's gradient is shared among the question's tokens.",
        "Gradients describe tiny changes only.",
        "Check a token that stands out by editing it and asking again.",
    ),
    "logit lens depth": SignGuide(
        "internals",
        "How late in the layers the answer's token settles.",
        "Early layers are not trained to be read this way.",
        "Look for a layer at which the right token led.",
    ),
    "prompt length": SignGuide("control", "A control: the prompt's characters.", _NO_EXPLANATION, _DISTRUST),
    "reply length": SignGuide("control", "A control: the reply's characters.", _NO_EXPLANATION, _DISTRUST),
}


@dataclass(frozen=True)
class Sign(Stored):
    """AUROC is the chance that a failure has a higher value than a pass. One half is no signal."""

    name: str
    auroc: float = 0.5
    low: float = 0.0
    high: float = 1.0
    separates: bool = False
    failures: int = 0
    passes: int = 0
    unavailable: str = ""  # why it could not be measured

    @property
    def is_control(self) -> bool:
        return GUIDES[self.name].measure == "control"

    @property
    def result(self) -> str:
        direction = "higher" if self.auroc > 0.5 else "lower"
        return self.unavailable or (f"separates: {direction} in failures" if self.separates else "no signal")

    @property
    def area(self) -> str:
        return "" if self.unavailable else f"{self.auroc:.2f} ({self.low:.2f}-{self.high:.2f})"


def score(values: Mapping[str, Sequence[tuple[bool, float]]], unavailable: Mapping[str, str]) -> list[Sign]:
    """Scores every sign from `values`, which pairs each measurement with whether its case failed.

    The intervals are widened to hold for all the signs at once, and a sign separates when its own excludes one half.
    """
    sides = {
        name: [[value for failed, value in pairs if failed == side] for side in (True, False)]
        for name, pairs in values.items()
    }
    scored = {name: both for name, both in sides.items() if min(map(len, both)) >= _FEWEST}
    signs = []
    for name, reading in GUIDES.items():
        failures, passes = sides.get(name, ([], []))
        if name in scored:
            area, _ = stats.auroc(failures, passes, tests=len(scored))
            separates = not area.low <= 0.5 <= area.high
            signs.append(Sign(name, area.value, area.low, area.high, separates, len(failures), len(passes)))
        else:
            why = f"Too few pairs: {min(len(failures), len(passes))} of the {_FEWEST} needed."
            signs.append(Sign(name, unavailable=unavailable.get(reading.measure, why)))
    return signs


@dataclass(frozen=True)
class Signs:
    """The signs that were measured on some failures, with a few of the pairs to look at."""

    signs: Sequence[Sign]
    pairs: Sequence[Sequence[str]]  # a failure and its matched pass
    drawings: Mapping[str, Mapping[str, Any]]  # by case

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        return cls([Sign.load(each) for each in stored["signs"]], stored["pairs"], stored["drawings"])

    @property
    def telling(self) -> list[Sign]:
        """The signs that separate, and do so better than length does, and not by definition."""
        control = max((abs(each.auroc - 0.5) for each in self.signs if each.is_control), default=0)
        beyond = [each for each in self.signs if each.separates and abs(each.auroc - 0.5) > control]
        return [each for each in beyond if not GUIDES[each.name].circular]
