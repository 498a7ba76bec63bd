"""The map of boxes, and score against specificity, as parts of a document."""

from collections.abc import Iterator, Sequence

from workbench.boxes.curves import Curve
from workbench.core.settings import LEVEL
from workbench.core.text import one_line
from workbench.findings.boxes.box_maps import BoxMap, BoxNode, Rect, within
from workbench.report import plots
from workbench.report.blocks import Block, Heading, Paragraph, Plot, Shape, Table

_WIDTH, _HEIGHT = 900, 560
_LABEL, _LETTER = 15, 6.9  # a label's height, and a letter's width


def section(maps: Sequence[BoxMap], other: str = "") -> Iterator[Block]:
    """The maps as part of a document. `other` names the session that they were compared with."""
    if maps:
        yield Heading("Map of boxes")
        yield Paragraph(
            "Each prompt is a box, and a more specific prompt has a smaller one. Nodes were formed without regard to "
            f"verdicts, and tested against the rest with false discoveries held to {LEVEL:.0%}. A weak node was chosen "
            "for its rate, which therefore flatters it. In a family, the nodes are the rules of its modes.",
            muted=True,
        )
    for each in maps:
        yield Heading(each.source, 3)
        yield from map(Paragraph, each.notes)
        if len(each.nodes) > 1:
            yield _map(each, other)
            yield weak_table(each) if each.weak else Paragraph("No node is weak beyond chance.")
        yield from map(_curve, each.curves)
        yield from [errors(each.curves)] if each.curves else []


def weak_table(found: BoxMap) -> Table:
    header = ("node", "kind", "prompts", "cases", "fails", "more general", "here → there")
    rows = [
        (str(n.at), n.kind or "", n.title, f"{n.rate.total:,}", str(n.rate), str(n.general), n.rates)
        for n in found.weak
    ]
    return Table([row if found.nodes[0].compared else row[:-1] for row in (header, *rows)])


def errors(curves: Sequence[Curve]) -> Table:
    rows = [(each.words, f"{each.error:.4f}", f"{each.gap:.3f}") for each in curves]
    flat = ("nothing (one rate)", f"{curves[0].flat_error:.4f}", "")
    return Table([("curve fitted to", "held-out error", "gap to curve"), *rows, flat])


def _map(found: BoxMap, other: str) -> Plot:
    inner: dict[int | None, Rect] = {}
    shapes: list[Shape] = []
    drawn: dict[int | None, Rect] = {}
    for node, depth, _ in found.under():
        if depth and node.parent not in inner:
            drawn[node.at] = drawn[node.parent]
            continue
        x, y, width, height = rect = within(inner[node.parent], node.rect) if depth else (1, 1, _WIDTH - 2, _HEIGHT - 2)
        drawn[node.at] = rect
        shapes += _rectangle(found, node, rect)
        named = width > 60 and height > _LABEL + 2
        if named:
            text = one_line(f"{node.rates} {node.title}", int((width - 8) / _LETTER))
            shapes.append(plots.label(x + 4, y + 12, text))
        top = _LABEL if named else 2
        if width > 16 and height > top + 10:
            inner[node.at] = x + 2, y + top, width - 4, height - top - 2
    for node in found.weak:
        x, y, width, height = drawn[node.at]
        place: dict[str, str | float] = {"cx": x + width / 2, "cy": y + height / 2, "r": 8}
        shapes.append(Shape("circle", place, tip=f"{node.title}: {node.kind}. {found.reading(node)}"))
        shapes.append(
            plots.label(x + width / 2, y + height / 2 + 4, str(found.weak.index(node) + 1), "middle", "paper")
        )
    halves = f" The left half of each is this session, and the right half is {other}." if other else ""
    caption = "Stronger colour means more failures, and smaller more specific. Dots number the weak nodes, as listed."
    return Plot(caption + halves, _WIDTH, _HEIGHT, shapes)


def _rectangle(found: BoxMap, node: BoxNode, rect: Rect) -> Iterator[Shape]:
    x, y, width, height = rect
    place: dict[str, str | float] = {"x": x, "y": y, "width": width, "height": height}
    yield Shape("rect", place | {"class": "paper"})
    for at, rate in enumerate(rates := node.compared or [node.rate]):
        part: dict[str, str | float] = {"x": x + at * width / 2, "width": width / len(rates), "stroke-width": "0"}
        yield Shape("rect", place | part | {"class": "fail", "fill-opacity": 0.75 * rate.value})
    border: dict[str, str | float] = {"class": "outline", "stroke-width": 2.5 if node.kind else 0.5}
    yield Shape(
        "rect", place | border, tip=f"{node.at}. {node.title}: {node.kind or 'not weak'}. {found.reading(node)}"
    )


def _curve(curve: Curve) -> Plot:
    last = len(curve.at) - 1
    shapes = plots.square(curve.words, "pass rate", [(at / last, f"{curve.at[at]:.1f}") for at in (0, last // 2, last)])
    for values, style in ((curve.smoothed, "accent"), (curve.fitted, "fail")):
        points = " ".join("{:.1f},{:.1f}".format(*plots.spot(at / last, value)) for at, value in enumerate(values))
        shapes.append(Shape("polyline", {"points": points, "class": style}))
    rows = [
        (f"{curve.at[at]:.1f}", f"{curve.smoothed[at]:.0%}", f"{curve.fitted[at]:.0%}") for at in range(0, last + 1, 10)
    ]
    caption = f"The pass rate against {curve.words}: smoothed (blue), and fitted (orange)."
    return Plot(caption, *plots.SQUARE, shapes, Table([(curve.words, "smoothed", "fitted"), *rows]))
