"""Prints a document in the terminal."""

from collections.abc import Iterable, Sequence

import click
from rich.console import Console
from rich.table import Table as Columns
from rich.text import Text

from workbench.cli import output
from workbench.core.text import abridged, visible
from workbench.report.blocks import Block, Heading, Items, Paragraph, Plot, Table, Verbatim, Versus

_LONGEST_PROMPT = 600


def show(blocks: Iterable[Block]) -> None:
    for block in blocks:
        match block:
            case Heading(text, level):
                click.secho(("\n" if level > 1 else "") + visible(text), bold=True)
            case Paragraph(text, strong, muted):
                click.secho(visible(text), bold=strong, dim=muted)
            case Items(texts):
                output.say(*(f"- {text}" for text in texts))
            case Table(rows):
                output.table(rows)
            case Verbatim(text, label):
                output.say(*filter(None, (label, text)))
            case Versus():
                _side_by_side(block)
            case Plot(caption, table=table):
                show([Paragraph(caption), table] if table else [])


def _side_by_side(block: Versus) -> None:
    console = Console(highlight=False)

    def marked(stretches: Sequence[tuple[str, bool]]) -> Text:
        """The text with its changed words marked, by brackets where there is no terminal to show styles."""
        mark = "{}" if console.is_terminal else "«{}»"
        return Text.assemble(*((mark.format(visible(t)), "reverse") if new else visible(t) for t, new in stretches))

    reference = f" (reference: {abridged(block.reference, 200)})" if block.reference else ""
    output.say(abridged(block.prompt, _LONGEST_PROMPT) + reference)
    columns = Columns(box=None, expand=True, header_style="dim", padding=(0, 2))
    for label, _ in block.sides:
        columns.add_column(Text(visible(label)), ratio=1, overflow="fold")
    columns.add_row(*(marked(stretches) for _, stretches in block.sides))
    console.print(columns)
