"""A row's options and its reference, in the forms that data sets write them."""

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from workbench.cases import cells
from workbench.core.errors import WorkbenchError
from workbench.core.records import as_text

_SEPARATORS = "\n|;,"
_WORKED_SOLUTION = re.compile(r"(?:^|\s)#### *(\S[^\n]*)$")
_POSITION = re.compile(r"(\d\d?)(?:\.0)?")


def options(written: Any) -> tuple[str, ...]:
    listed = cells.structure(written)
    if isinstance(listed, dict):
        listed = listed.get("text") or list(listed.values())
    if isinstance(listed, str):
        listed = listed.split(next((each for each in _SEPARATORS if each in listed), "\n"))
    if not isinstance(listed, list):
        return ()
    texts = ["" if each is None else as_text(each) for each in map(cells.tidy, listed)]
    while texts and not texts[-1]:
        texts.pop()
    return _without_letters(texts)


def _without_letters(texts: list[str]) -> tuple[str, ...]:
    if len(texts) > len(ascii_uppercase):
        return tuple(texts)
    pairs = zip(ascii_uppercase, texts, strict=False)
    matches = [re.match(rf"\(?{letter}[.):] +(.+)", text, re.DOTALL) for letter, text in pairs]
    return tuple(match[1] for match in matches if match) if all(matches) else tuple(texts)


def reference(written: Any, plural: bool) -> Any:
    """One accepted answer or a list of them. Under a `plural` header, semicolons part them."""
    if isinstance(written, str) and "####" in written and (worked := _WORKED_SOLUTION.search(written)):
        return worked[1]
    match listed := cells.structure(written):
        case {"text": list(accepted)} | {"aliases": list(accepted)}:
            return accepted
        case dict():
            return listed
        case [_, *_] if all(isinstance(each, str | dict) for each in listed):
            return listed
        case str() if plural and ";" in listed:
            return [part.strip() for part in listed.split(";") if part.strip()]
    return written


def position(written: Any) -> int | None:
    number = _POSITION.fullmatch(str(written))
    return int(number[1]) if number else None


def first_positions(rows: Sequence[tuple[Any, tuple[str, ...]]]) -> tuple[int, ...]:
    """What the references may count their options from: 0, 1, either, or neither if they are not positions."""
    given = [(written, among) for written, among in rows if written is not None and among]
    if any(position(written) is None for written, _ in given) or all(str(each) in among for each, among in given):
        return ()
    if any(position(written) == 0 for written, _ in given):
        return (0,)
    return (1,) if any(position(written) == len(among) for written, among in given) else (0, 1)


def letter(written: Any, among: tuple[str, ...], firsts: tuple[int, ...]) -> str:
    if len(firsts) > 1:
        raise WorkbenchError(
            f"the reference {written} numbers an option, and no row shows whether the first is 0 or 1.",
            "Write the references as letters.",
        )
    index = (position(written) or 0) - firsts[0]
    if index >= len(among):
        raise WorkbenchError(f"the reference {written} is not the number of an option.", "Correct or remove the row.")
    return ascii_uppercase[index]
