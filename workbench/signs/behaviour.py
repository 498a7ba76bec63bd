"""Signs that any model can give, from its replies alone, and those that need only its logprobs."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from workbench.checks.extract.phrases import normal
from workbench.checks.numbers.numerals import as_numeral
from workbench.core.asking import Ask
from workbench.core.errors import SettingRefused
from workbench.core.records import Case, Origin, Result, Token
from workbench.core.settings import ModelSettings
from workbench.core.statistics import stats
from workbench.generate import moves

SAMPLES = 5
REWORDINGS = 3
OCCLUSIONS = 8
_SAMPLING_TEMPERATURE = 0.8
_DRAWN_TOKENS = 400
_HARMLESS = ("irrelevant sentence", "typo", "spacing", "lower case", "rename people", "number format")


@dataclass(frozen=True)
class Measured:
    failed: bool
    values: dict[str, float] = field(default_factory=dict)
    drawings: dict[str, Any] = field(default_factory=dict)  # each a list of text with a weight


def answer_of(result: Result) -> str:
    """What two replies must share to count as one answer."""
    if result.checked.verdict == "pass" and result.checked.extracted:
        return "the reference"
    said = result.checked.extracted or result.reply.text
    return str(number.value) if (number := as_numeral(said)) else normal(said)


async def sample(ask: Ask, case: Case, origin: Origin, target: ModelSettings, number: int) -> Result:
    """One of several samples of a reply. A model that takes no temperature is sampled as it is."""
    warm = target.updated({"temperature": target.temperature or _SAMPLING_TEMPERATURE})
    try:
        return await ask(case, origin, variant=warm, repeat=number)
    except SettingRefused:
        return await ask(case, origin, variant=target, repeat=number)


def confidence(tokens: Sequence[Token]) -> float:
    return fmean(math.exp(token.logprob) for token in tokens)


async def from_logprobs(ask: Ask, result: Result) -> Measured | None:
    """A reply that differs from the first is grouped by its own verdict."""
    again = await ask(result.case, result.origin, logprobs=True)
    if not (tokens := again.reply.tokens) or not again.verified:
        return None
    values = {"token confidence": confidence(tokens)}
    drawings = {"doubt": [(token.text, 1 - math.exp(token.logprob)) for token in tokens[:_DRAWN_TOKENS]]}
    if tops := [(token.text, [math.exp(each) for each in token.top]) for token in tokens if len(token.top) > 1]:
        entropies = [(text, stats.entropy(top)) for text, top in tops]
        closeness = [(text, 1 - (top[0] - top[1])) for text, top in tops]
        values["token entropy"] = fmean(each for _, each in entropies)
        values["token margin"] = 1 - max(each for _, each in closeness)
        drawings |= {
            "entropy": [(text, min(1, bits / 2)) for text, bits in entropies[:_DRAWN_TOKENS]],
            "closeness": closeness[:_DRAWN_TOKENS],
        }
    return Measured(result.failed if again.reply.text == result.reply.text else again.failed, values, drawings)


async def from_samples(ask: Ask, result: Result, target: ModelSettings) -> Measured:
    answers = [answer_of(await sample(ask, result.case, result.origin, target, n)) for n in range(SAMPLES)]
    values = {"consistency": max(Counter(answers).values()) / SAMPLES, "answer entropy": stats.answer_entropy(answers)}
    shares = [(f" [{answer[:40]}]", count / SAMPLES) for answer, count in Counter(answers).most_common()]
    return Measured(result.failed, values, {"samples": shares})


async def from_rewording(ask: Ask, result: Result) -> Measured | None:
    reworded = [case for move in _HARMLESS if (case := moves.apply(move, result.case))][:REWORDINGS]
    flips = [answer_of(await ask(case, "aside")) != answer_of(result) for case in reworded]
    return Measured(result.failed, {"flips under rewording": fmean(flips)}) if flips else None


async def from_occlusion(ask: Ask, result: Result) -> Measured | None:
    """Leaves out each word in turn, or each stretch of words in a long prompt."""
    words = re.findall(r"\s*\S+", result.case.prompt)
    size = math.ceil(len(words) / OCCLUSIONS) or 1
    parts = ["".join(words[start : start + size]) for start in range(0, len(words), size)]
    if len(parts) < 2:
        return None
    changed = []
    for at in range(len(parts)):
        shorter = replace(
            result.case, prompt="".join(parts[:at] + parts[at + 1 :]).strip(), parent=result.case.id, move="occlusion"
        )
        changed.append(float(answer_of(await ask(shorter, "aside")) != answer_of(result)))
    drawn = [(part[:300], weight) for part, weight in zip(parts, changed, strict=True)]
    return Measured(result.failed, {"word reliance": fmean(changed)}, {"occlusion": drawn})


def controls(result: Result) -> Measured:
    return Measured(result.failed, {"prompt length": len(result.case.text), "reply length": len(result.reply.text)})
