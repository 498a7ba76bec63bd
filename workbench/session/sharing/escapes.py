"""Reads through the backslash escapes in a text, such as JSON that is held in a string."""

import re
from collections.abc import Iterator, Sequence

_ESCAPE = re.compile(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r"|\\(?:u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|x[0-9a-fA-F]{2}|[nrtbf\\\"'/])",
)
_DEEPEST = 4  # JSON within a string within JSON, and so on


def readings(text: str) -> Iterator[tuple[str, Sequence[int]]]:
    """The text, and what it says at each depth of escaping. With each goes where its characters start in the text."""
    starts: Sequence[int] = range(len(text) + 1)
    yield text, starts
    for _ in range(_DEEPEST):
        pieces, places, end = [], list[int](), 0
        for found in _ESCAPE.finditer(text) if "\\" in text else ():
            pieces += [text[end : found.start()], _character(found[0])]
            places += starts[end : found.start() + 1]
            end = found.end()
        if not pieces:
            return
        text, starts = "".join([*pieces, text[end:]]), [*places, *starts[end:]]
        yield text, starts


def _character(escape: str) -> str:
    read = "/" if escape == r"\/" else escape.encode().decode("unicode_escape")
    return read.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
