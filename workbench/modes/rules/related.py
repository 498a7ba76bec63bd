"""Chooses the relations between a data set's fields that are worth trying. No verdict plays a part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice, permutations, product
from statistics import fmean, median
from typing import Any

from workbench.core.records import Result, as_text
from workbench.core.statistics.sampling import evenly
from workbench.core.text import words
from workbench.logs.mapping import names
from workbench.modes import features
from workbench.modes.features.relations import LONGEST_PHRASE, Relation, items_in, text_of

MOST_COLUMNS = 8  # of each sort: short values, and prose or lists. The first in the file are taken.
_OURS = "reference", "reply", "context", "observations", "whole_prompt", "own_text"
_SAMPLED, _READ = 200, 2_000  # rows, and characters of each
_FILLED = 0.3  # of the rows
_USUALLY, _NEARLY_ALL, _WHOLE = 0.5, 0.9, 0.98
_COMPARABLE = 3  # texts whose usual lengths differ by more than this factor are not two attempts at one thing
_RETRIEVED = {"passage", "chunk", "search", "hit", "source", "snippet", "top"}


@dataclass(frozen=True)
class Field:
    """What the values of one field are usually like."""

    name: str
    words: float
    characters: float
    items: float
    is_list: bool
    is_varied: bool
    is_data: bool  # such as JSON

    @classmethod
    def of(cls, name: str, values: Sequence[Any]) -> "Field":
        texts = [as_text(each) for each in values]
        is_list = name != "reference" and all(isinstance(each, list) for each in values)
        is_data = 2 * sum(text.lstrip().startswith(("[", "{")) for text in texts) > len(texts)
        length = median(len(text[:_READ].split()) for text in texts)
        return cls(
            name, length, median(map(len, texts)), median(map(items_in, values)), is_list, len({*texts}) > 5, is_data
        )

    @property
    def is_of_ids(self) -> bool:
        """Whether it is a list of short values."""
        return self.is_list and self.words <= LONGEST_PHRASE / 2 * self.items

    @property
    def is_long(self) -> bool:
        return self.is_list or self.words > LONGEST_PHRASE

    @property
    def is_prose(self) -> bool:
        return self.is_long and not (self.is_list or self.is_data)

    def is_comparable(self, other: "Field") -> bool:
        return max(self.characters, other.characters) <= _COMPARABLE * min(self.characters, other.characters)


class Related:
    """The fields of a data set that hold text, lists or ids, and the relations that suit them."""

    def __init__(self, results: Sequence[Result], columns: Sequence[str]) -> None:
        sample = evenly(results, _SAMPLED)
        self._rows = features.rows([result.case for result in sample], _OURS, sample)
        values = {name: self._values(name) for name in (*_OURS, *columns)}
        fields = [Field.of(name, each) for name, each in values.items() if len(each) > _FILLED * len(sample)]
        self._ours = {each.name: each for each in fields if each.name in _OURS}
        varied = [each for each in fields if each.name not in _OURS and each.is_varied]
        self._short = [each for each in varied if not each.is_long][:MOST_COLUMNS]
        long = (each for each in varied if each.is_long and not self._repeats_the_prompt(each))
        self._long = list(islice(long, MOST_COLUMNS))

    def _values(self, name: str) -> list[Any]:
        return [value for row in self._rows if isinstance(value := row.get(name), str | int | list)]

    def _usual(self, first: Field, kind: str, second: Field) -> float:
        """The mean of a relation, where both of its fields are there."""
        relation = Relation(first.name, kind, second.name)
        values = (relation.value(row.get(first.name), row.get(second.name)) for row in self._rows)
        return fmean([each for each in values if each is not None] or [0])

    def _repeats_the_prompt(self, column: Field) -> bool:
        """Whether it is a copy of the prompt, such as a harness's record of the chat."""
        pairs = ((words(row["own_text"][:_READ]), row.get(column.name)) for row in self._rows)
        held = [" ".join(own) in " ".join(words(text_of(value)[: 10 * _READ])) for own, value in pairs if value]
        return sum(held) >= _NEARLY_ALL * len(held)

    def _named(self, *names: str) -> list[Field]:
        return [self._ours[name] for name in names if name in self._ours]

    def holding_the_answer(self) -> list[Relation]:
        """The relations that would say whether the answer was there to be found, the most telling first."""
        ids = product(self._short, [each for each in self._retrieved if each.is_of_ids])
        places = [*self._named("context", "observations"), *self._retrieved, *self._named("whole_prompt")]
        return [Relation(a.name, "in", b.name) for a, b in (*ids, *product(self._named("reference"), places))]

    @cached_property
    def exceptions(self) -> list[str]:
        """A rule for each way in which a field may lack, or add to, what it usually shares with another."""
        held = (Relation(a.name, "in", b.name) for a, b in self._parts() if self._usual(a, "in", b) >= _USUALLY)
        added = (Relation(a.name, kind, b.name).name for a, kind, b in self._additions())
        return list(dict.fromkeys([*(f"not {each.name}" for each in held), *added]))

    @cached_property
    def comparisons(self) -> list[str]:
        """A rule for each way in which two attempts at one thing may differ in size."""
        return list(dict.fromkeys(Relation(a.name, kind, b.name).name for a, kind, b in self._comparisons()))

    @cached_property
    def _inputs(self) -> list[Field]:
        """The long columns that the prompt is made of."""
        prompt = self._named("whole_prompt")
        return [
            column for column in self._long for each in prompt if self._usual(column, "words_in", each) >= _NEARLY_ALL
        ]

    @cached_property
    def _retrieved(self) -> list[Field]:
        """The long columns whose names suggest retrieval, less any that are only a part of the reply."""
        named = (each for each in self._long if names.is_of_the_way(each.name) or names.words(each.name) & _RETRIEVED)
        reply = self._named("reply")
        return [each for each in named if not any(self._usual(each, "words_in", said) >= _WHOLE for said in reply)]

    @cached_property
    def _unseen(self) -> list[Field]:
        """The other long columns, less worked solutions: to differ from one of those is only to be wrong."""
        others = [each for each in self._long if each not in (*self._inputs, *self._retrieved)]
        answers = [each for each in self._named("reference") if not each.is_long]
        return [each for each in others if not any(self._usual(answer, "in", each) >= _USUALLY for answer in answers)]

    def _parts(self) -> Iterator[tuple[Field, Field]]:
        """A short answer with what it may be taken from, and an id with a list."""
        given, lists = (
            self._named("context", "observations") or self._named("whole_prompt"),
            [e for e in self._long if e.is_list],
        )
        yield from product([each for each in self._named("reply") if not each.is_long], [*given, *lists])
        yield from product([*self._named("reference"), *self._short], [each for each in lists if each.is_of_ids])

    def _additions(self) -> Iterator[tuple[Field, str, Field]]:
        """A text with a longer one that it draws on, as a summary does."""
        sources = self._named("observations") or self._named("whole_prompt")
        pairs = [
            *product(self._named("reply"), [*sources, *self._inputs, *self._retrieved, *self._unseen]),
            *permutations(self._inputs, 2),
        ]
        for text, source in pairs:
            is_shorter = text.is_prose and text.characters < source.characters
            if is_shorter and self._usual(text, "words_in", source) >= _USUALLY:
                kinds = "adds_numbers_to", "adds_names_to", "adds_ids_to"
                yield from ((text, kind, source) for kind in kinds if self._usual(text, kind, source) < _USUALLY)

    def _comparisons(self) -> Iterator[tuple[Field, str, Field]]:
        """The reply with its reference, a rival or the text that it rewrites; and two columns such as A and B."""
        reply = self._named("reply")
        twins = [
            (a, b) for a, b in combinations(self._long, 2) if a.name[:-1] == b.name[:-1] or {a, b} <= {*self._inputs}
        ]
        for first, second in (*product(reply, [*self._named("reference"), *self._unseen]), *twins):
            if first.is_comparable(second) and min(first.items, second.items) > 1 and second.name == "reference":
                yield from ((first, kind, second) for kind in ("fewer_items_than", "more_items_than"))
            elif first.is_comparable(second) and first.is_prose and second.is_prose:
                yield from ((first, kind, second) for kind in ("shorter_than", "longer_than"))
        for first, given in product(reply, [*self._named("own_text"), *self._inputs]):
            if first.is_comparable(given) and first.is_prose and self._usual(first, "words_in", given) >= _USUALLY:
                yield from ((first, kind, given) for kind in ("much_shorter_than", "much_longer_than"))
