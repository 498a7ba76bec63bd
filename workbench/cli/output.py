"""Printing. Results go to standard output, and everything else to standard error. Text is always shown literally."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from workbench.core.errors import FieldSample
from workbench.core.text import one_line, visible

_MOST_FIELDS = 60
_WIDEST_CELL, _UNCUT = 200, 10_000  # characters
_MOST_ALIGNED = 2_000  # rows


@contextmanager
def while_read() -> Iterator[None]:
    """Ends the block quietly if standard output is closed, as `| head` does."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def say(*lines: str) -> None:
    for line in lines:
        click.echo(visible(line))


def note(*lines: str) -> None:
    for line in lines:
        click.echo(visible(line), err=True)


def warn(*lines: str) -> None:
    note(*(f"Warning: {line}" for line in lines))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def print_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, indent=2 if sys.stdout.isatty() else None, default=str) + "\n")


def fields(samples: Sequence[FieldSample], err: bool = False) -> None:
    """A file's fields, each with a sample and its role."""
    if samples:
        table([("field", "looks like", "sample", "role"), *samples[:_MOST_FIELDS]], err)


def table(rows: Iterable[Sequence[object]], err: bool = False, has_header: bool = True) -> None:
    """Aligned columns. On a terminal, the widest are cut to fit.

    A table that is too long to read is for another program. Its cells are parted by tabs, which takes no layout.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [[one_line(str(cell), _WIDEST_CELL) for cell in row] for row in rows]
    if len(cells) > _MOST_ALIGNED:
        click.echo("\n".join("\t".join(row) for row in cells), err=err)
        return
    grid, is_terminal = Table.grid(padding=(0, 2, 0, 0)), (sys.stderr if err else sys.stdout).isatty()
    for at, row in enumerate(cells):
        style = "bold" if has_header and not at else ""
        grid.add_row(*(Text(cell, style, no_wrap=True, overflow="ellipsis") for cell in row))
    console = Console(stderr=err, width=None if is_terminal else _UNCUT)
    with console.capture() as drawn:
        console.print(grid)
    for line in drawn.get().splitlines():
        click.echo(line.rstrip(), err=err)
