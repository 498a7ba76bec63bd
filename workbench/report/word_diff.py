"""Marks the words in which two replies differ."""

import re
from difflib import SequenceMatcher

from workbench.core.text import abridged

Marked = list[tuple[str, bool]]  # stretches of text, each with whether it changed
_LONGEST = 3_000


def marked(before: str, after: str) -> tuple[Marked, Marked]:
    first, second = (re.findall(r"\s+|\w+|[^\w\s]", abridged(text, _LONGEST)) for text in (before, after))
    steps = SequenceMatcher(None, first, second).get_opcodes()
    return (
        [("".join(first[start:end]), kind != "equal") for kind, start, end, _, _ in steps if end > start],
        [("".join(second[start:end]), kind != "equal") for kind, _, _, start, end in steps if end > start],
    )
