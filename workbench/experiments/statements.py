"""Five experiments on a local model's internal states, over pairs of a true statement and its false twin."""

from __future__ import annotations

import os.path
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from workbench.cases import tables
from workbench.checks.choice import as_truth
from workbench.core import stats
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding
from workbench.core.settings import LEVEL
from workbench.core.stats import Estimate, Rate
from workbench.experiments.outcomes import outcome

Twins = tuple[str, str]  # true, false
Measures = Mapping[str, float]
Measured = Sequence[Sequence[Measures]]  # true, then false
DEFAULT = Path(__file__).with_name("statements.csv")
FRAMES = ("It is known that {}", "According to the records, {}")
CLAIMS = {
    "forced": "Forcing a false completion leaves a trace in attention or hidden states",
    "cascade": "A false premise makes the tokens after it less certain",
    "probability": "A true statement is more probable than its false twin",
    "shape": "The next-token distribution has another shape after a false statement",
    "paraphrase": "Truth moves the internal signals more than rewording does",
}
_COMPARED = {
    "forced": ("attention entropy", "attention Gini", "hidden norm"),
    "cascade": ("continuation entropy",),
    "shape": ("next-token entropy", "next-token margin"),
}


def read_twins(path: Path) -> list[Twins]:
    """Pairs each true statement with the unused false one that begins most like it."""
    labelled: dict[bool, list[str]] = {True: [], False: []}
    for number, row in tables.read_table(path, key_column="statement").rows:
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
    return " ".join(os.path.commonprefix([each.split() for each in twins]))


def framed(statement: str, frame: str) -> str:
    return frame.format(
        statement[0].lower() + statement[1:] if statement.startswith(("The ", "A ", "An ")) else statement
    )


def _separation(measured: Measured, names: Sequence[str]) -> Finding:
    scored = {
        name: stats.auroc([false[name] for _, false in measured], [true[name] for true, _ in measured])
        for name in (*names, "length")
    }
    best = min(names, key=lambda name: scored[name][1])
    (area, p), control = scored[best], scored["length"][0]
    p = min(1.0, p * len(names))
    strength = Estimate(abs(area.value - 0.5), 0, 2 * max(area.high - 0.5, 0.5 - area.low))
    found = outcome(p, strength, len(measured))
    confounded = found == "supported" and abs(control.value - 0.5) >= strength.value
    summary = f"Best is {best}, with an AUROC of {_area(area)} for false against true over {len(measured)} pairs (p = {p:.2g})."
    summary += " Length alone does as well, so this shows nothing about truth." * confounded
    rows = [(name, _area(each), "yes" if q * len(names) <= LEVEL else "no") for name, (each, q) in scored.items()]
    figures = {name: asdict(each) for name, (each, _) in scored.items()}
    return Finding("inconclusive" if confounded else found, summary, (("signal", "AUROC", "separates"), *rows), figures)


def _area(area: Estimate) -> str:
    return f"{area.value:.2f} ({area.low:.2f}-{area.high:.2f})"


def _mostly(shares: Mapping[str, Rate], header: str, summary: str) -> Finding:
    """Supported when every one of the shares is above a half."""
    weakest = min(shares.values(), key=lambda rate: rate.value)
    margin = Estimate(*(2 * (each - 0.5) for each in asdict(weakest.estimate).values()))
    rows = [
        (name, f"{rate.value:.1%}", f"{rate.estimate.low:.1%} to {rate.estimate.high:.1%}")
        for name, rate in shares.items()
    ]
    figures = {name: asdict(rate.estimate) for name, rate in shares.items()}
    return Finding(
        outcome(stats.p_above(weakest, 0.5), margin, weakest.total),
        summary,
        (("measure", header, "interval"), *rows),
        figures,
    )


def conclude(name: str, measured: Measured, *reworded: Measured) -> Finding:
    """`reworded` holds the same pairs in each of the frames."""
    if name in _COMPARED:
        return _separation(measured, _COMPARED[name])
    if name == "probability":
        wins = {
            each: Rate.of(true[each] > false[each] for true, false in measured)
            for each in ("summed log-probability", "mean log-probability")
        }
        losses = " and ".join(f"{1 - rate.value:.1%} by {each}" for each, rate in wins.items())
        return _mostly(wins, "true wins", f"Of {len(measured)} pairs, the false statement wins {losses}.")
    wins = {
        signal: Rate.of(
            abs(true[signal] - false[signal]) > fmean(abs(true[signal] - each[at][0][signal]) for each in reworded)
            for at, (true, false) in enumerate(measured)
        )
        for signal in _COMPARED["forced"]
    }
    most = max(rate.value for rate in wins.values())
    return _mostly(
        wins,
        "truth moves it more",
        f"Truth moves a signal more than rewording does in at most {most:.0%} of {len(measured)} pairs.",
    )
