"""What each field of a file's rows looks like, going by a sample."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from workbench.core.records import as_text
from workbench.core.statistics.sampling import evenly
from workbench.core.text import counted, one_line
from workbench.logs import chat, responses
from workbench.logs.formats.reader import EPISODE, OF_ITS_TRIAL, Row, RowTable
from workbench.logs.mapping import names
from workbench.logs.values import cells, paths

_SAMPLED, _MOST_FIELDS = 300, 600
_LONGEST = 5_000  # characters of a value that are looked at
NEARLY_ALL = 0.9


@dataclass(frozen=True)
class FieldProfile:
    path: str
    values: Sequence[Any]  # one for each sampled row, with None for a blank
    is_an_apis: bool = False  # it lies in an API's record of its answer

    @cached_property
    def filled(self) -> list[Any]:
        return [each for each in self.values if each is not None]

    @cached_property
    def texts(self) -> list[str]:
        """Each row's value as text, which is empty for a blank."""
        return ["" if each is None else as_text(cells.lone(each)) for each in self.values]

    @cached_property
    def distinct(self) -> int:
        return len(set(self.texts) - {""})

    @cached_property
    def length(self) -> float:
        return fmean([len(each) for each in self.texts if each] or [0])

    def mostly(self, test: Callable[[Any], object], share: float = 0.5) -> bool:
        """Whether more than this share of its filled values pass the test, with lists and objects in cells parsed."""
        return sum(bool(test(each)) for each in self._parsed) > share * len(self.filled)

    @cached_property
    def _parsed(self) -> list[Any]:
        return list(map(cells.structure, self.filled))

    @property
    def is_usually_filled(self) -> bool:
        return 2 * len(self.filled) >= len(self.values)

    @property
    def is_constant(self) -> bool:
        return self.distinct == 1 and len(self.filled) > 1

    @property
    def is_unique(self) -> bool:
        return self.distinct == len(self.values)

    @cached_property
    def is_flag(self) -> bool:
        """Whether it holds yes or no, in any spelling. A few cells may hold something else, such as an error."""
        given = [each for each in self.filled if not cells.is_blank_score(each)]
        odd = [each for each in given if cells.truth(each) is None]
        allowed = max(1, (1 - NEARLY_ALL) * len(given)) if len(given) > 2 else 0
        return bool(given) and len(odd) <= allowed and not any(cells.number(each) is not None for each in odd)

    @cached_property
    def numbers(self) -> list[float]:
        """Its values, if nearly all are numbers."""
        given = [each for each in self.filled if not cells.is_blank_score(each)]
        found = [number for each in given if (number := cells.number(each)) is not None]
        return found if len(found) >= NEARLY_ALL * len(given) else []

    @cached_property
    def is_messages(self) -> bool:
        return self.mostly(chat.messages)

    @cached_property
    def is_object(self) -> bool:
        return not self.is_messages and self.mostly(lambda each: isinstance(each, dict))

    @property
    def is_written(self) -> bool:
        """Whether its values are text, even if that text spells JSON."""
        return all(isinstance(cells.lone(each), str) for each in self.filled)

    @cached_property
    def is_an_answer(self) -> bool:
        """Whether it holds an API's whole answer, with the reply's text somewhere in it."""
        return self.mostly(lambda each: responses.is_from_an_api(each) and responses.read(each).text)

    @cached_property
    def is_prose(self) -> bool:
        """Whether it holds sentences, in any script."""
        is_worded = self.mostly(lambda each: isinstance(each, str | list) and _has_words(as_text(each)[:_LONGEST]))
        return is_worded and not self.mostly(
            lambda each: isinstance(each, list) and not all(isinstance(e, str) for e in each)
        )

    @property
    def looks_like(self) -> str:
        if not self.filled or self.is_constant:
            return "the same in every row" if self.filled else "empty"
        if self.is_messages or self.is_flag or self.is_object:
            return "chat messages" if self.is_messages else "yes or no" if self.is_flag else "an object"
        if self.numbers:
            return f"numbers, {min(self.numbers):g} to {max(self.numbers):g}"
        if self.mostly(lambda each: isinstance(each, list) and len(each) > 1):
            return "a list"
        if 2 * self.distinct > len(self.filled):
            return "text"
        # A label that the sample met only once suggests others that it missed.
        has_more = len(self.values) == _SAMPLED and 1 in Counter(self.texts).values()
        return f"{self.distinct}+ labels" if has_more else counted(self.distinct, "label")

    @property
    def sample(self) -> str:
        """Its first value, from where it starts to differ from the next."""
        first, *others = [each for each in self.texts if each][:5] or [""]
        return own_part(first, others)


Fields = dict[str, FieldProfile]


def _has_words(text: str) -> bool:
    return len(text.split(maxsplit=4)) > 3 or (len(text) > 8 and not text.isascii())


def own_part(text: str, others: Sequence[str]) -> str:
    """A long text from where it starts to differ from the others, on one line of up to 60 characters."""
    shared = min((_shared_start(text, each) for each in others if each != text), default=0)
    rest = f"…{text[shared:]}" if shared > 20 and len(text) > 60 else text
    return one_line(rest, 60)


def _shared_start(first: str, second: str) -> int:
    shared = next((at for at, (a, b) in enumerate(zip(first[:_LONGEST], second, strict=False)) if a != b), 0)
    return first.rfind(" ", 0, shared) + 1


def sample_of(table: RowTable) -> Sequence[tuple[int, Row]]:
    return evenly(table.rows, _SAMPLED)


def profile(table: RowTable) -> Fields:
    """Every field that the rows have at their top, and the nested ones that most of them have, in the rows' order."""
    rows, found = [row for _, row in sample_of(table)], dict[str, FieldProfile]()
    for name in [each for each in table.names if each not in (EPISODE, OF_ITS_TRIAL)][:_MOST_FIELDS]:
        found[name] = outer = field_at(name, rows)
        # JSON that a model wrote is its reply, and the grading finds the answer in it.
        if outer.is_messages or (outer.is_written and names.reply(name) >= names.STRONG):
            continue
        inner = Counter(path for value in outer.filled for path in paths.within(cells.structure(value), name))
        usual = [path for path, count in inner.items() if 2 * count >= len(outer.filled)]
        for path in usual[: max(0, _MOST_FIELDS - len(found))]:
            around = found.get(path.rpartition(".")[0].removesuffix(".0"))
            found[path] = replace(
                field_at(path, rows), is_an_apis=bool(around and (around.is_an_apis or around.is_an_answer))
            )
    return found


def field_at(path: str, rows: Sequence[Row]) -> FieldProfile:
    values = (cells.tidy(paths.value_at(row, path)) for row in rows)
    return FieldProfile(path, [None if each in ([], {}) else each for each in values])
