"""Printing. Results go to standard output, and everything else to standard error. Text is always shown literally."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from workbench.cli import waiting
from workbench.core.errors import FieldSample
from workbench.core.text import one_line, visible

_MOST_FIELDS = 60


@contextmanager
def while_read() -> Iterator[None]:
    """Ends the block quietly if standard output is closed, as `| head` does."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def say(*lines: str) -> None:
    waiting.clear()
    for line in lines:
        click.echo(visible(line))


def note(*lines: str) -> None:
    waiting.clear()
    for line in lines:
        click.echo(visible(line), err=True)


def warn(*lines: str) -> None:
    note(*(f"Warning: {line}" for line in lines))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def print_json(value: Any) -> None:
    waiting.clear()
    sys.stdout.write(json.dumps(value, indent=2 if sys.stdout.isatty() else None, default=str) + "\n")


def fields(samples: Sequence[FieldSample], err: bool = False) -> None:
    """A file's fields, each with a sample and its role."""
    if samples:
        table([("field", "looks like", "sample", "role"), *samples[:_MOST_FIELDS]], err)


def table(rows: Iterable[Sequence[object]], err: bool = False) -> None:
    """Aligned columns under the first row. On a terminal, the widest are cut to fit."""
    from rich.cells import cell_len, set_cell_size

    cells = [[one_line(str(cell), 200) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    room = shutil.get_terminal_size().columns - 2 * len(widths) if sys.stdout.isatty() else sum(widths)
    while sum(widths) > room and max(widths) > 8:
        widths[widths.index(max(widths))] -= 1
    waiting.clear()
    for row in cells:
        fitted = (
            set_cell_size(c, w) if cell_len(c) <= w else set_cell_size(c, w - 1) + "…"
            for c, w in zip(row, widths, strict=True)
        )
        click.echo("  ".join(fitted).rstrip(), err=err)
