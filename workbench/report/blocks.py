"""What a document is made of. Every string in a block is plain text, and each writer keeps it so."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    strong: bool = False
    muted: bool = False


@dataclass(frozen=True)
class Items:
    texts: Sequence[str]


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[str]]  # the first is the header


@dataclass(frozen=True)
class Verbatim:
    text: str
    label: str = ""


@dataclass(frozen=True)
class Versus:
    """Two replies to one prompt. Each has a label, and stretches of text that are marked if they differ."""

    prompt: str
    reference: str
    sides: Sequence[tuple[str, Sequence[tuple[str, bool]]]]


@dataclass(frozen=True)
class Shape:
    tag: str  # an SVG element
    attributes: dict[str, str | float]
    text: str = ""
    tip: str = ""


@dataclass(frozen=True)
class Plot:
    caption: str
    width: int
    height: int
    shapes: Sequence[Shape]
    table: Table | None = None  # stands in for it where there are no pictures


Block = Heading | Paragraph | Items | Table | Verbatim | Versus | Plot
