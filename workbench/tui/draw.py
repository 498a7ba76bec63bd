"""Builds styled text. Every string passes through `visible`, and none is ever read as markup."""

from collections.abc import Hashable, Iterable
from itertools import accumulate

from rich.console import Console
from rich.text import Text

from workbench.core.statistics.stats import Estimate, Rate
from workbench.core.text import abridged, one_line, visible

_LONGEST_SHOWN = 6_000
# Every state has a glyph, so that none rests on colour alone.
_BY_STYLE = {
    "pass": {"pass": "✓", "supported": "✓", "fixed": "✓", "improved": "↑", "running": "▶"},
    "fail": {"fail": "✗", "refuted": "✗", "regressed": "✗"}
    | {"confirmed": "●", "worse": "↓", "new": "+", "interrupted": "!"},
    "unverified": {"unverified": "?", "candidate": "◐", "inconclusive": "~", "paused": "‖"},
    "muted": {"rejected": "○", "unchanged": "=", "idle": "■"},
    "accent": {"open": "○"},
}
GLYPHS = {state: (sign, style) for style, signs in _BY_STYLE.items() for state, sign in signs.items()}
Part = str | Text | tuple[str, str]
Mark = tuple[float, float, str, str]  # its place from 0 to 1 on each axis, its character and its style
_MARGIN = 6
BLANK = Text()
PEN = Console(force_terminal=True)  # it wraps text, and knows the styles of the theme that is worn


def line(*parts: Part) -> Text:
    """Joins the parts. Each is plain, or a pair of text and the name of a theme's style."""
    text = Text(end="")
    for part in parts:
        if isinstance(part, Text):
            text.append_text(part)
        else:
            text.append(*((visible(part),) if isinstance(part, str) else (visible(part[0]), part[1])))
    return text


def styled(text: Text) -> Text:
    """The text with the theme's styles in place of their names, for a widget of Textual's."""
    return Text.assemble(*((each.text, each.style or "") for each in text.render(PEN)), end="")


def look(part: Part) -> Hashable:
    """A value that two parts share only if they are drawn alike."""
    return (part.plain, tuple(part.spans), part.style) if isinstance(part, Text) else part


def glyph(state: str) -> Text:
    return line(GLYPHS.get(state, ("·", "muted")))


def badge(state: str) -> Text:
    sign, style = GLYPHS.get(state, ("·", "muted"))
    return line((f"{sign} {state}", style))


def muted(text: str) -> Text:
    return line((text, "muted"))


def heading(text: str) -> Text:
    return line((text, "heading"))


def field(name: str, value: Part) -> Text:
    return line((f"{name}: ", "muted"), abridged(value, _LONGEST_SHOWN) if isinstance(value, str) else value)


def fields(*named: tuple[str, Part | None]) -> list[Text]:
    """A line for each name that has a value."""
    return [field(name, value) for name, value in named if value]


def passage(text: str) -> Text:
    return line(abridged(text, _LONGEST_SHOWN))


def columns(width: int, *cells: tuple[Part, int]) -> Text:
    """One row. A cell's size is its width, negative to align it right, or 0 to share what is left."""
    shared = sum(size == 0 for _, size in cells)
    left = width - sum(abs(size) for _, size in cells) - len(cells) + 1
    row = Text(end="")
    for index, (part, size) in enumerate(cells):
        room = abs(size) or max(1, left // shared)
        cell = line(one_line(part, room + 1) if isinstance(part, str) else part)
        cell.plain = cell.plain.replace("\n", " ")
        cell.truncate(room, overflow="ellipsis")
        (cell.pad_left if size < 0 else cell.pad_right)(room - cell.cell_len)
        row.append(" " if index else "").append_text(cell)
    return row


def folded(part: Part, width: int) -> list[Text]:
    """The part as one paragraph, in lines of this width."""
    text = line(part)
    text.plain = text.plain.replace("\n", " ")
    return list(text.wrap(PEN, width, overflow="fold")) if text.cell_len > width else [text]


def wrapped(width: int, *cells: tuple[Part, int]) -> list[Text]:
    """A row like that of `columns`, but its one shared cell goes on in further lines, and is never cut."""
    at = [size for _, size in cells].index(0)
    room, text = max(8, width - sum(abs(size) + 1 for _, size in cells if size)), line(cells[at][0])
    depth = min(room // 2, len(text) - len(text.plain.lstrip(" │├└")))  # in a tree, the further lines keep it
    first, *rest = folded(text[depth:], room - depth)
    indent = " " * (depth + sum(abs(size) + 1 for _, size in cells[:at]))
    row = columns(width, *cells[:at], (line(text[:depth], first), 0), *cells[at + 1 :])
    return [row, *(line(indent, each) for each in rest)]


def labelled(label: str, value: Part, width: int, room: int = 8) -> list[Text]:
    """A value that hangs beside its label."""
    return wrapped(width, ((label, "muted"), room - 1), (value, 0))


def bar(width: int, *shares: tuple[float, str, str]) -> Text:
    """A bar of parts, each a share with its character and style. What they leave is blank."""
    ends = [round(width * each) for each in accumulate(share for share, _, _ in shares)]
    parts = (
        (sign * (end - start), style) for start, end, (_, sign, style) in zip([0, *ends], ends, shares, strict=False)
    )
    return line(*parts, " " * (width - ends[-1]))


def table(rows: Iterable[Iterable[str]], width: int) -> list[Text]:
    """Aligned columns under the first row. The first column wraps when there is too little room."""
    cells = [[one_line(cell, 60 if at else 200) for at, cell in enumerate(row)] for row in rows]
    sizes = [max(map(len, column)) + 1 for column in zip(*cells, strict=True)]
    if sizes:
        sizes[0] = max(8, min(sizes[0], width - sum(sizes[1:]) - len(sizes)))
    styled = ([(cell, "" if at else "muted") for cell in row] for at, row in enumerate(cells))
    room = min(width, sum(sizes) + len(sizes) - 1)
    return [each for row in styled for each in wrapped(room, *zip(row, [0, *sizes[1:]], strict=True))]


def interval(estimate: Estimate, width: int, style: str = "accent") -> Text:
    """A value and its interval on a scale from 0 to 1, as in `··──●───····`."""
    points = estimate.low, estimate.value, estimate.high
    low, at, high = (min(width - 1, max(0, int(each * width))) for each in points)
    span = "─" * (at - low) + "●" + "─" * (high - at)
    return line(("·" * low, "muted"), (span, style), ("·" * (width - 1 - high), "muted"))


def rate_bar(rate: Rate, width: int, style: str = "accent") -> Text:
    return interval(rate.estimate, width, style) if rate.total else muted("·" * width)


def shade(share: float) -> tuple[str, str]:
    """A glyph and a style that both grow with a failure rate."""
    return "·░▒▓█"[min(4, int(share * 5))], "pass" if share < 0.2 else "unverified" if share < 0.6 else "fail"


def scatter(marks: Iterable[Mark], width: int, height: int, across: tuple[str, str, str]) -> list[Text]:
    """Plots the marks, later ones over earlier. `across` labels the left end, the middle and the right end."""
    room = max(8, width - _MARGIN)
    cells = [[(" ", "")] * room for _ in range(height)]
    for x, y, sign, style in marks:
        cells[round((1 - min(1, max(0, y))) * (height - 1))][round(min(1, max(0, x)) * (room - 1))] = sign, style
    ticks = {0: "100%", (height - 1) // 2: "50%", height - 1: "0%"}
    lines = [line((f"{ticks.get(at, ''):>4} │", "muted"), *row) for at, row in enumerate(cells)]
    left, middle, right = across
    between = room - len(left) - len(right)
    if len(middle) + 2 > between:  # the axis's name matters more than its ends
        left, right, between = "", "", room
    return [*lines, muted(" " * _MARGIN + left + middle.center(between) + right)]
