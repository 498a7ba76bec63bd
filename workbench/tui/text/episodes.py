"""How an episode reads: a line for each step."""

from rich.text import Text

from workbench.core.episodes import Step
from workbench.core.text import one_line
from workbench.session.episodes import EpisodeCard
from workbench.tui import draw

_STYLES = {"system": "muted", "user": "heading", "agent": "", "call": "accent", "result": "muted"}


def title(card: EpisodeCard) -> Text:
    others = [draw.line(" ", draw.glyph(verdict)) for each, verdict in card.trials if each != card.result.case.id]
    named: list[draw.Part] = [(" · the other trials:", "muted"), *others] if others else []
    return draw.line(draw.glyph(card.result.verdict), " ", (card.title, "heading"), *named)


def step_line(number: int, step: Step, is_marked: bool, width: int) -> Text:
    cells: list[tuple[draw.Part, int]] = [(("▶" if is_marked else "", "fail"), 1), ((str(number), "muted"), -3)]
    cells += [((step.kind, _STYLES.get(step.kind, "")), 6), (one_line(step.action, 2 * width), 0)]
    answer = step.answer, "muted" if step.outcome == "ok" else "fail"
    return draw.columns(width, *cells, *([(answer, min(width // 3, len(step.answer)))] if step.answer else []))


def outline(card: EpisodeCard, width: int, most: int = 80) -> list[Text]:
    """Its title and its first steps, or if it is long those around the first that is marked."""
    start = max(0, min(min(card.marks, default=0) - most // 2, len(card.steps) - most))
    shown = range(start, min(len(card.steps), start + most))
    return [title(card), *(step_line(at + 1, card.steps[at], at in card.marks, width) for at in shown)]
