"""How much a data file or a family may hold."""

import itertools
from collections.abc import Iterable
from typing import TypeVar

from workbench.core.errors import WorkbenchError

T = TypeVar("T")
LARGEST_FILE = 512 * 2**20  # bytes, once unpacked
LARGEST_PROMPT, LARGEST_ROW = 2_000_000, 50_000_000  # characters
LARGEST_IMAGE = 20 * 2**20  # bytes; no hosted model takes more
MOST_ROWS = 1_000_000
MOST_VALUES, MOST_STRUCTURES = 30_000_000, 10_000_000  # each takes memory, however short it is in the file
LARGEST_EPISODE, MOST_STEPS = 50_000_000, 20_000
LARGEST_NUMBER = 1e150  # in a family's range, so that the product of two is still a float
_SPLIT = "Split it or sample it."


def too_large(path: object) -> WorkbenchError:
    return WorkbenchError(f"{path} holds over {LARGEST_FILE // 2**20} MB, which is the limit.", _SPLIT)


def too_many_rows(path: object) -> WorkbenchError:
    return WorkbenchError(f"{path} has over {MOST_ROWS:,} rows, which is the limit.", _SPLIT)


def too_long(path: object, row: int) -> WorkbenchError:
    return WorkbenchError(
        f"{path}, row {row}: it is over {LARGEST_ROW:,} characters long, which is the limit.", "Shorten or remove it."
    )


def too_long_a_prompt() -> WorkbenchError:
    return WorkbenchError(
        f"its prompt is over {LARGEST_PROMPT:,} characters long, which is the limit.", "Shorten or remove it."
    )


def too_large_an_image() -> WorkbenchError:
    return WorkbenchError(f"an image is over {LARGEST_IMAGE // 2**20} MB, which is the limit.", "Scale it down.")


def too_many_values(path: object) -> WorkbenchError:
    limit = f"{MOST_VALUES:,} values or {MOST_STRUCTURES:,} lists and objects"
    return WorkbenchError(f"{path} has over {limit}, which is the limit.", _SPLIT)


def require_few_values(data: bytes, path: object) -> None:
    """Refuses text that would parse into too many values, going by its brackets and separators."""
    if sum(map(data.count, b"{[")) > MOST_STRUCTURES or sum(map(data.count, b",;\t|")) > MOST_VALUES:
        raise too_many_values(path)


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
