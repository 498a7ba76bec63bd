"""A row's options and its reference, in the forms that data sets write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any, Self

from workbench.checks.extract import final
from workbench.checks.text.lists import are_aliases
from workbench.core.errors import WorkbenchError
from workbench.core.records import as_text
from workbench.logs.values import cells

_FLAG = "--first-option"
_SEPARATORS = "\n|;,"
_WORKED_SOLUTION = re.compile(r"(?:^|\s)#### *(\S[^\n]*)$")
_A_SENTENCE = 6  # words; a longer reference with a box in it is a worked solution
_POSITION = re.compile(r"(\d\d?)(?:\.0)?")


def options(written: Any) -> tuple[str, ...]:
    listed = cells.structure(written)
    if isinstance(listed, dict):
        listed = listed.get("text") or list(listed.values())
    if isinstance(listed, str):
        listed = listed.split(next((each for each in _SEPARATORS if each in listed), "\n"))
    if not isinstance(listed, list):
        return ()
    listed = [each.get("text", each.get("value", each)) if isinstance(each, dict) else each for each in listed]
    texts = ["" if each is None else as_text(each) for each in map(cells.tidy, listed)]
    while texts and not texts[-1]:
        texts.pop()
    return _without_letters(texts)


def labelled_letter(written: Any, listed: Any) -> str | None:
    """The letter of the option whose own label is the reference, where the file labels them otherwise than A, B, C."""
    match cells.structure(listed):
        case {"label": list(given)}:
            labels = given
        case dict(by_label) if "text" not in by_label:
            labels = list(by_label)
        case [dict(), *_] as each_option:
            labels = [each.get("label", each.get("key")) for each in each_option if isinstance(each, dict)]
        case _:
            return None
    letter = dict(zip(map(str, labels), ascii_uppercase, strict=False)).get(str(written))
    return letter if letter != str(written).upper() else None


def _without_letters(texts: list[str]) -> tuple[str, ...]:
    if len(texts) > len(ascii_uppercase):
        return tuple(texts)
    pairs = zip(ascii_uppercase, texts, strict=False)
    matches = [re.match(rf"\(?{letter}(?:[.):] +|(?<=[A-Z])\))(.+)", text, re.DOTALL) for letter, text in pairs]
    return tuple(match[1] for match in matches if match) if all(matches) else tuple(texts)


def reference(written: Any, plural: bool) -> Any:
    """One accepted answer or a list of them. Under a `plural` header, semicolons part them."""
    if isinstance(written, str) and "####" in written and (worked := _WORKED_SOLUTION.search(written)):
        return worked[1]
    if isinstance(written, str) and "\\boxed{" in written and len(written.split()) > _A_SENTENCE:
        return final.stated(written[written.rindex("\\boxed{") :]) or written
    match listed := cells.structure(written):
        case {"text": list(accepted)} | {"aliases": list(accepted)}:
            return accepted
        case {"spans": list(spans)} if spans:
            return list(dict.fromkeys(map(as_text, spans)))
        case {"number": number, "date": dict(date), "spans": []}:
            return number or " ".join(filter(None, map(str, date.values()))) or None
        case [{"text": _, "answer_start": _}, *_] if all(isinstance(each, dict) for each in listed):
            return list(dict.fromkeys(each.get("text") for each in listed))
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


def implied_check(written: Any, accepted: Any, has_passage: bool) -> str | None:
    """The checker that a reference's form calls for, which its accepted answers alone would not tell."""
    if accepted == [] and has_passage:
        return "unanswerable"
    is_spans = isinstance(listed := cells.structure(written), dict) and "spans" in listed and isinstance(accepted, list)
    return "all" if is_spans and len(accepted) > 1 and not are_aliases(accepted) else None


@dataclass(frozen=True)
class Counting:
    """How a file's references number its options."""

    first: int | None = None  # None if they are no positions
    note: str = ""

    @classmethod
    def of(
        cls, rows: Sequence[tuple[Any, tuple[str, ...]]], named: str | None, usual: int | None, guesses: bool
    ) -> Self:
        """Tells it from the references and options, unless the user has `named` it. `usual` is the layout's way."""
        given = [(each, among) for written, among in rows if among for each in _listed(written)]
        if named:
            return cls(int(named)) if named.isdigit() else cls()
        if not given or any(position(written) is None for written, _ in given):
            return cls()
        fitting = [first for first in (0, 1) if all(0 <= (position(e) or 0) - first < len(among) for e, among in given)]
        if all(str(each) in among for each, among in given):
            doubt = "References are taken as the options' texts. If they are positions, give"
            return cls(None, f"{doubt} {_FLAG} {fitting[0]}. " if fitting else "")
        if len(fitting) < 2:
            first = int(all(position(each) for each, _ in given))
            return cls(first, f"References count the options from {first}. ")
        if usual is None and not guesses:
            raise WorkbenchError(
                "the references number the options, and no row shows whether the first is 0 or 1.",
                f"Give {_FLAG} 0 or {_FLAG} 1.",
            )
        first = usual or 0
        return cls(
            first,
            f"References are taken to count the options from {first}, which no row shows. "
            f"If they count from {1 - first}, give {_FLAG} {1 - first}. ",
        )

    def letters(self, written: Any, among: tuple[str, ...]) -> str | list[str]:
        indexes = [
            -1 if (number := position(each)) is None else number - (self.first or 0) for each in _listed(written)
        ]
        if not all(0 <= index < len(among) for index in indexes):
            remedy = f"Correct or remove the row, or give {_FLAG}."
            raise WorkbenchError(f"the reference {written} is not the number of an option.", remedy)
        found = [ascii_uppercase[index] for index in indexes]
        return found[0] if len(found) == 1 else found


def _listed(written: Any) -> list[Any]:
    listed = cells.structure(written)
    return listed if isinstance(listed, list) else [] if written is None else [written]
