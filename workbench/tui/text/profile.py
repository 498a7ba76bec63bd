"""How the Baseline pane draws a dimension of the reliability profile."""

from itertools import chain, repeat

from rich.text import Text

from workbench.core.profile import CONSISTENCY, MEASURES, Dimension, Profile, Sampled
from workbench.tui import draw

_PLOT = 34, 7
_NAMES = {name: f"{name} consistency" for name in CONSISTENCY}


def card(dimension: Dimension, profile: Profile, sampled: Sampled | None, width: int) -> list[Text]:
    """The measures, with the calibration plot beside them if there is room."""
    left = width - _PLOT[0] - 2 if (beside := width >= 76) else width
    measures, plot = _measures(dimension, left), _calibration(dimension)
    body = [*measures, draw.BLANK, *plot]
    if beside and plot:
        pairs = zip(chain(measures, repeat(draw.BLANK)), plot, strict=False)
        body = [draw.columns(width, (measure, left + 1), (line, 0)) for measure, line in pairs]
    return [*body, *([draw.line(str(sampled))] if sampled else []), *map(draw.muted, profile.notes)]


def _measures(dimension: Dimension, width: int) -> list[Text]:
    shown = {"accuracy": dimension.accuracy} | {name: dimension.mean(name) for name in ("composite", *MEASURES)}
    names, bar = (_NAMES, width - 38) if width > 50 else ({}, width - 26)
    lines = [draw.line((dimension.name, "heading"), (f"  {len(dimension.probes)} probes", "muted"))]
    for name, estimate in shown.items():
        label = draw.muted(names.get(name, name).ljust(23 if names else 12))
        lines.append(draw.line(label, draw.interval(estimate, min(30, bar)), f"{estimate!s:>14}"))
    return lines


def _calibration(dimension: Dimension) -> list[Text]:
    if dimension.calibration_error is None:
        return []
    marks = [(step / 6, step / 6, "·", "muted") for step in range(7)]
    for confidence, rate in dimension.calibration:
        low, high = rate.estimate.low, rate.estimate.high
        marks += [(confidence, low + (high - low) * step / 6, "│", "accent") for step in range(7)]
    marks += [(confidence, rate.value, "●", "accent") for confidence, rate in dimension.calibration]
    title = draw.line(("Calibration", "heading"), (f"  mean gap {dimension.calibration_error:.0%}", "muted"))
    return [title, *draw.scatter(marks, *_PLOT, ("0%", "confidence", "100%"))]
