"""How much a data file may hold."""

import itertools
from collections.abc import Iterable
from typing import TypeVar

from workbench.core.errors import WorkbenchError

T = TypeVar("T")
LARGEST_FILE = 512 * 2**20  # bytes, once unpacked
LARGEST_ROW = 2_000_000  # characters
MOST_ROWS = 1_000_000
LARGEST_EPISODE, MOST_STEPS = 50_000_000, 20_000
_SPLIT = "Split it or sample it."


def too_large(path: object) -> WorkbenchError:
    return WorkbenchError(f"{path} holds over {LARGEST_FILE // 2**20} MB, which is the limit.", _SPLIT)


def too_many_rows(path: object) -> WorkbenchError:
    return WorkbenchError(f"{path} has over {MOST_ROWS:,} rows, which is the limit.", _SPLIT)


def too_long(path: object, row: int) -> WorkbenchError:
    return WorkbenchError(
        f"{path}, row {row}: it is over {LARGEST_ROW:,} characters long, which is the limit.", "Shorten or remove it."
    )


def too_long_an_episode() -> WorkbenchError:
    cause = f"it has over {MOST_STEPS:,} steps or {LARGEST_EPISODE:,} characters, which is the limit for an episode."
    return WorkbenchError(cause, "Shorten or remove it.")


def gathered(rows: Iterable[T], path: object) -> list[T]:
    """Stops reading soon after the limit. The margin is for the blank rows with which a spreadsheet fills a sheet."""
    most = MOST_ROWS + MOST_ROWS // 10
    found = list(itertools.islice(rows, most + 1))
    if len(found) > most:
        raise too_many_rows(path)
    return found
