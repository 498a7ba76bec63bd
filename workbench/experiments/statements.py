"""Five experiments on a local model's internal states, over pairs of a true statement and its false twin."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from statistics import NormalDist, fmean

from workbench.checks.choices.yesno import as_truth
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import ExperimentResult
from workbench.core.settings import LEVEL
from workbench.core.statistics import stats
from workbench.core.statistics.stats import Estimate, Rate
from workbench.experiments.outcomes import WORTH_KNOWING, needed, outcome
from workbench.logs import formats

Twins = tuple[str, str]  # true, false
Measures = Mapping[str, float]
MeasuredTwins = Sequence[Sequence[Measures]]  # for each pair, in the order of `to_read`
DEFAULT = Path(__file__).with_name("statements.csv")
FRAMES = ("It is known that {}", "According to the records, {}")
CLAIMS = {
    "forced": "Forcing a false completion leaves a trace in attention or hidden states",
    "cascade": "A false premise makes the tokens after it less certain",
    "probability": "A true statement is more probable than its false twin",
    "shape": "The next-token distribution has another shape after a false statement",
    "paraphrase": "Truth moves the internal signals more than rewording does",
}
EXPECTATIONS = {
    "forced": "Attention or the hidden norm tells false endings from true ones, and better than length does.",
    "cascade": "The continuation's entropy is higher after false statements, and tells them better than length does.",
    "probability": "The true statement wins most pairs, by both summed and mean log-probability.",
    "shape": "The next token's entropy or margin tells false from true, and better than length does.",
    "paraphrase": "In most pairs, each signal differs more between the twins than between wordings of the true one.",
}
_COMPARED = {
    "forced": ("attention entropy", "attention Gini", "hidden norm"),
    "cascade": ("continuation entropy",),
    "shape": ("next-token entropy", "next-token margin"),
}


def read_twins(path: Path) -> list[Twins]:
    """Pairs each true statement with the unused false one that begins most like it."""
    labelled: dict[bool, list[str]] = {True: [], False: []}
    for number, row in formats.read_table(path, key_column="statement").rows:
        cells = {name.strip().lower(): str(value).strip() for name, value in row.items()}
        truth = as_truth({"1": "true", "0": "false"}.get(cells.get("label", ""), cells.get("label")))
        if truth is None or not cells.get("statement"):
            raise WorkbenchError(f"{path}, row {number}: it needs a statement, and a label of 1 or 0.", "Correct it.")
        labelled[truth].append(cells["statement"])
    waiting: dict[tuple[str, ...], list[str]] = {}
    for false in labelled[False]:
        words = false.split()
        for length in range(2, len(words)):
            waiting.setdefault(tuple(words[:length]), []).append(false)
    twins, used = [], set()
    for true in labelled[True]:
        words = true.split()
        starts = (tuple(words[:length]) for length in range(len(words) - 1, len(words) // 2, -1))
        if false := next((each for start in starts for each in waiting.get(start, ()) if each not in used), ""):
            used.add(false)
            twins.append((true, false))
    if not twins:
        raise WorkbenchError(
            f"{path} has no true and false statements that begin alike.", "Give each true one a false twin."
        )
    return twins


def shared_start(twins: Twins) -> str:
    words = zip(*map(str.split, twins), strict=False)
    return " ".join(word for word, _ in takewhile(lambda both: both[0] == both[1], words))


def framed(statement: str, frame: str) -> str:
    return frame.format(
        statement[0].lower() + statement[1:] if statement.startswith(("The ", "A ", "An ")) else statement
    )


def _available(measured: MeasuredTwins, names: Sequence[str]) -> list[str]:
    """The signals that every reading has. A model with no attention gives none of it."""
    return [name for name in names if name in measured[0][0]]


def _separation(measured: MeasuredTwins, names: Sequence[str], higher: bool) -> ExperimentResult:
    """Tests that the signals tell false statements from true ones, and with `higher` that the false are higher."""
    scored = {
        name: stats.auroc([false[name] for _, false in measured], [true[name] for true, _ in measured])
        for name in (*names, "length")
    }
    best = min(names, key=lambda name: scored[name][1])
    (area, p), control = scored[best], scored["length"][0]
    p = min(1.0, p * len(names))
    # On this scale no signal is 0 and a perfect one is 1. A refutation must hold for every signal.
    widest = max(2 * max(scored[name][0].high - 0.5, 0 if higher else 0.5 - scored[name][0].low) for name in names)
    strength = Estimate(2 * abs(area.value - 0.5), 0, widest)
    found = outcome(1.0 if higher and area.value < 0.5 else p, strength, len(measured))
    confounded = found == "supported" and 2 * abs(control.value - 0.5) >= strength.value
    summary = f"The AUROC of {best} for false against true is {_area(area)} over {len(measured)} pairs, p = {p:.2g}."
    summary += " Length alone does as well, so this shows nothing about truth." * confounded
    if found == "inconclusive":
        summary += f" About {max(_pairs_needed(len(names)), len(measured) + 1)} pairs are needed to settle it."
    rows = [(name, _area(each), "yes" if q * len(names) <= LEVEL else "no") for name, (each, q) in scored.items()]
    figures = {name: asdict(each) for name, (each, _) in scored.items()}
    return ExperimentResult(
        "inconclusive" if confounded else found, summary, (("signal", "AUROC", "separates"), *rows), figures
    )


def _pairs_needed(signals: int) -> int:
    """The pairs for 80% power at the least effect worth knowing. With no signal, an AUROC's variance is 1 / 6n."""
    z = NormalDist().inv_cdf(1 - LEVEL / 2 / signals) + NormalDist().inv_cdf(0.8)
    return math.ceil((z / (WORTH_KNOWING / 2)) ** 2 / 6)


def _area(area: Estimate) -> str:
    return f"{area.value:.2f} ({area.low:.2f}-{area.high:.2f})"


def _mostly(shares: Mapping[str, Rate], header: str, summary: str) -> ExperimentResult:
    """Tests that every one of the shares is above a half."""
    weakest = min(shares.values(), key=lambda rate: rate.value)
    margin = Estimate(*(2 * (each - 0.5) for each in asdict(weakest.estimate).values()))
    rows = [
        (name, f"{rate.value:.1%}", f"{rate.estimate.low:.1%} to {rate.estimate.high:.1%}")
        for name, rate in shares.items()
    ]
    figures = {name: asdict(rate.estimate) for name, rate in shares.items()}
    if (found := outcome(stats.p_above(weakest, 0.5), margin, weakest.total)) == "inconclusive":
        summary += f" About {needed(0.5, weakest.value - 0.5, weakest.total)} pairs are needed to settle it."
    return ExperimentResult(found, summary, (("measure", header, "interval"), *rows), figures)


def to_read(name: str, twins: Twins) -> list[tuple[str, str]]:
    """A pair's statements, each with the start that it shares with its twin: true, false, then any rewordings."""
    frames = FRAMES if name == "paraphrase" else ()
    reworded = [(framed(twins[0], frame), framed(twins[1], frame)) for frame in frames]
    return [*((each, shared_start(twins)) for each in twins), *((pair[0], shared_start(pair)) for pair in reworded)]


def conclude(name: str, measured: MeasuredTwins) -> ExperimentResult:
    if name in _COMPARED:
        return _separation(measured, _available(measured, _COMPARED[name]), higher=name == "cascade")
    if name == "probability":
        wins = {
            each: Rate.of(true[each] > false[each] for true, false in measured)
            for each in ("summed log-probability", "mean log-probability")
        }
        losses = " and ".join(f"{1 - rate.value:.1%} by {each}" for each, rate in wins.items())
        return _mostly(wins, "true wins", f"Of {len(measured)} pairs, the false statement wins {losses}.")
    wins = {
        signal: Rate.of(
            abs(true[signal] - false[signal]) > fmean(abs(true[signal] - each[signal]) for each in reworded)
            for true, false, *reworded in measured
        )
        for signal in _available(measured, _COMPARED["forced"])
    }
    shares = ", ".join(f"{rate.value:.1%} for {signal}" for signal, rate in wins.items())
    return _mostly(wins, "truth moves it more", f"Of {len(measured)} pairs, truth outweighs rewording in {shares}.")
