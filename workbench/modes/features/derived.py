"""Features derived from numbers: digits, remainders, carries, and the arithmetic of pairs."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.core.records import Values, is_number

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
MOST_NUMBERS = 6
_EXACT = 2.0**53  # a float holds every whole number below this
_PLACES = (10, 100, 1000, 10000)


@dataclass(frozen=True)
class Derivation:
    """A way to make a feature of the numbers `a` and `b`, and of each constant `k`."""

    expression: str
    words: str
    compute: Callable[[Floats, Floats, Floats], Any]
    constants: Sequence[int] = (0,)
    opposite: tuple[str, str] | None = None  # of a test, if that is worth a rule too: its expression and words
    ordered: bool = False  # `b` and `a` give another feature than `a` and `b`
    weight: float = 1.0  # how likely a weakness is to rest on it

    @property
    def is_test(self) -> bool:
        return any(sign in self.expression for sign in ("==", "<", ">", "' in "))

    @property
    def needs_whole(self) -> bool:
        return "%" in self.expression or "str(" in self.expression

    @cached_property
    def suits_integers(self) -> bool:
        """Whether they give what floats do, which they do several times faster. By zero, they would not."""
        return self.needs_whole and "% {b}" not in self.expression


def _length(a: Floats) -> Floats:
    return np.asarray(np.searchsorted(10.0 ** np.arange(1, 17), np.abs(a), side="right") + 1, dtype=float)


def _digits(a: Floats) -> NDArray[np.int8]:
    """The digits along a new last axis, units first. Places beyond a number's first digit hold -1."""
    left = np.fmin(np.abs(a), _EXACT).astype(np.int64)
    found: list[NDArray[np.int8]] = []
    while not found or left.any():
        rest = left // 10
        found.append(np.where((left > 0) | (not found), left - 10 * rest, -1).astype(np.int8))
        left = rest
    return np.stack(found, axis=-1)


def _has_twin_digits(a: Floats) -> Any:
    ordered = np.sort(_digits(a))
    return ((ordered[..., 1:] == ordered[..., :-1]) & (ordered[..., 1:] >= 0)).any(axis=-1)


_ANY_CARRY = f"any({{a}} % p + {{b}} % p >= p for p in {_PLACES})"
_ANY_BORROW = f"any({{a}} % p < {{b}} % p for p in {_PLACES})"
_D, _DIGITS = Derivation, range(10)
TABLE = (
    _D("{a} % 10 == {k}", "{a} ends in {k}", lambda a, _, k: a % 10 == k, _DIGITS, weight=3),
    _D("{a} % 2 == 0", "{a} is even", lambda a, *_: a % 2 == 0, opposite=("{a} % 2 == 1", "{a} is odd")),
    _D("{a} % {k} == 0", "{a} is a multiple of {k}", lambda a, _, k: a % k == 0, (3, 4, 5, 7, 9, 11, 25, 100),
       weight=3),
    _D("'{k}' in str({a})", "{a} has the digit {k}", lambda a, _, k: (_digits(a) == k[..., None]).any(-1), _DIGITS,
       weight=2),
    _D("str(abs({a}))[0] == '{k}'", "{a} starts with {k}", lambda a, _, k: abs(a) // 10 ** (_length(a) - 1) == k,
       _DIGITS[1:], weight=0.7),
    _D("{a} // 10 % 10 == {k}", "the tens digit of {a} is {k}", lambda a, _, k: a // 10 % 10 == k, _DIGITS, weight=0.7),
    _D("len({{d for d in str({a})}}) < len(str({a}))", "{a} repeats a digit", lambda a, *_: _has_twin_digits(a),
       weight=0.4),
    _D("{a} % 10", "the last digit of {a}", lambda a, *_: a % 10, weight=0.7),
    _D("{a} % {k}", "the remainder of {a} by {k}", lambda a, _, k: a % k, (3, 4, 5, 7, 100), weight=0.7),
    _D("sum(int(d) for d in str(abs({a})))", "the digit sum of {a}", lambda a, *_: _digits(a).clip(0).sum(-1),
       weight=0.4),
    _D("abs({a})", "the size of {a}", lambda a, *_: abs(a), weight=0.5),
    _D("{a} % 10 + {b} % 10 >= 10", "adding {a} and {b} needs a carry", lambda a, b, _: a % 10 + b % 10 >= 10,
       opposite=("{a} % 10 + {b} % 10 < 10", "the last digits of {a} and {b} add up to under ten"), weight=2),
    _D("{a} % 100 + {b} % 100 >= 100", "adding {a} and {b} needs a carry into the hundreds",
       lambda a, b, _: a % 100 + b % 100 >= 100, weight=0.4),
    _D(_ANY_CARRY, "adding {a} and {b} needs a carry in some column",
       lambda a, b, _: np.any([a % p + b % p >= p for p in _PLACES], axis=0), weight=0.5),
    _D("{a} % 10 < {b} % 10", "taking {b} from {a} needs a borrow", lambda a, b, _: a % 10 < b % 10, ordered=True,
       weight=2),
    _D("{a} % 100 < {b} % 100", "taking {b} from {a} needs a borrow from the hundreds",
       lambda a, b, _: a % 100 < b % 100, ordered=True, weight=0.4),
    _D(_ANY_BORROW, "taking {b} from {a} needs a borrow in some column",
       lambda a, b, _: np.any([a % p < b % p for p in _PLACES], axis=0), ordered=True, weight=0.5),
    _D("len(str({a})) > len(str({b}))", "{a} is written with more characters than {b}",
       lambda a, b, _: _length(a) + (a < 0) > _length(b) + (b < 0), ordered=True, weight=1.5),
    _D("len(str({a})) == len(str({b}))", "{a} and {b} are equally long",
       lambda a, b, _: _length(a) + (a < 0) == _length(b) + (b < 0),
       opposite=("len(str({a})) != len(str({b}))", "{a} and {b} differ in length"), weight=0.7),
    _D("{a} % 10 == {b} % 10", "{a} and {b} end in the same digit", lambda a, b, _: a % 10 == b % 10, weight=0.7),
    _D("{a} % 2 == {b} % 2", "{a} and {b} are both even or both odd", lambda a, b, _: a % 2 == b % 2,
       opposite=("{a} % 2 != {b} % 2", "just one of {a} and {b} is even"), weight=0.7),
    _D("{a} % {b} == 0", "{b} divides {a}", lambda a, b, _: a % b == 0, ordered=True, weight=0.7),
    _D("{a} + {b}", "the sum of {a} and {b}", lambda a, b, _: a + b, weight=2),
    _D("{a} - {b}", "{a} less {b}", lambda a, b, _: a - b, weight=1.5),
    _D("abs({a} - {b})", "the gap between {a} and {b}", lambda a, b, _: abs(a - b), weight=2),
    _D("{a} * {b}", "the product of {a} and {b}", lambda a, b, _: a * b, weight=2),
    _D("{a} / {b}", "the ratio of {a} to {b}", lambda a, b, _: np.where(b == 0, np.nan, a / b), ordered=True),
    _D("max({a}, {b})", "the larger of {a} and {b}", lambda a, b, _: np.maximum(a, b), weight=0.7),
    _D("min({a}, {b})", "the smaller of {a} and {b}", lambda a, b, _: np.minimum(a, b), weight=0.7),
    _D("{a} % {b}", "the remainder of {a} by {b}", lambda a, b, _: a % b, ordered=True, weight=0.4),
)  # fmt: skip


@dataclass(frozen=True)
class Derived:
    how: Derivation
    a: str
    b: str
    k: int

    def written(self, template: str) -> str:
        return template.format(a=self.a, b=self.b, k=self.k)

    @property
    def expression(self) -> str:
        return self.written(self.how.expression)

    @property
    def opposite(self) -> str:
        return self.written(self.how.opposite[0]) if self.how.opposite else ""


class _Batch(NamedTuple):
    """The features of one derivation, as every pair of numbers by every constant, so that digits are found once."""

    how: Derivation
    first: Indices
    second: Indices
    constants: Indices  # as a column
    pair_of: Indices  # these two place each feature
    constant_of: Indices

    @classmethod
    def of(cls, features: Sequence[Derived], names: list[str]) -> _Batch:
        places = [(names.index(each.a), names.index(each.b)) for each in features]
        pairs, pair_of = np.unique(places, axis=0, return_inverse=True)
        constants, constant_of = np.unique([each.k for each in features], return_inverse=True)
        return cls(features[0].how, pairs[:, 0], pairs[:, 1], constants[:, None], pair_of.ravel(), constant_of)


@dataclass(frozen=True)
class Derivations:
    """Many derived features, computed together."""

    features: Sequence[Derived] = ()

    @classmethod
    def over(cls, rows: Sequence[Values], names: Sequence[str], paired: Collection[str]) -> Derivations:
        """Those of the named numbers that say something new about these rows. Only the `paired` ones form pairs."""
        columns = {name: column(rows, name) for name in names[:MOST_NUMBERS]}
        whole = {name for name, each in columns.items() if not np.any((each % 1 > 0) | (abs(each) >= _EXACT))}
        every, known = cls(list(_instances(list(columns), paired, whole))), set(map(_key, columns.values()))
        kept = []
        for feature, values in zip(every.features, every.values(rows), strict=True):
            present = values[np.isfinite(values)]
            if len(present) and np.ptp(present) and (key := _key(values)) not in known:
                known.add(key)
                kept.append(feature)
        return cls(kept)

    @cached_property
    def _names(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.features for name in (each.a, each.b)))

    @cached_property
    def _batches(self) -> list[_Batch]:
        return [_Batch.of(list(own), self._names) for _, own in itertools.groupby(self.features, lambda e: e.how)]

    def values(self, rows: Sequence[Values]) -> Floats:
        """A row for each feature, and a column for each row. NaN stands where a number is missing."""
        numbers = np.array([column(rows, name) for name in self._names]).reshape(len(self._names), 1, len(rows))
        found, missing, at = np.empty((len(self.features), len(rows))), np.isnan(numbers[:, 0]), 0
        with np.errstate(all="ignore"):
            integers, has_gaps = numbers.astype(np.int32), missing.any()
            are_exact = np.array_equal(integers, numbers) and abs(numbers).max(initial=0) < 2**30
            for how, first, second, constants, pair_of, constant_of in self._batches:
                given: Any = integers if are_exact and how.suits_integers else numbers
                part = found[at : (at := at + len(pair_of))]
                part[:] = how.compute(given[first], given[second], constants.astype(given.dtype))[pair_of, constant_of]
                if has_gaps:
                    part[(missing[first] | missing[second])[pair_of]] = np.nan
        return found

    @property
    def priors(self) -> Floats:
        """How likely a weakness is to rest on each, given that it rests on one. A kind's features share its weight."""
        kinds = [each.how.expression for each in self.features]
        shares = np.array([each.how.weight / kinds.count(each.how.expression) for each in self.features])
        return np.asarray(shares / max(1e-9, shares.sum()), dtype=float)


def column(rows: Sequence[Values], name: str) -> Floats:
    given = [row.get(name) for row in rows]
    if set(map(type, given)) == {int} and (whole := np.array(given)).dtype != object:
        return whole.astype(float)
    return np.array([value if is_number(value) else np.nan for value in given], dtype=float)


def _key(values: Floats) -> int:
    return hash(np.where(np.isnan(values), 0, values + 0.0).tobytes())


def _instances(names: Sequence[str], paired: Collection[str], whole: Collection[str]) -> Iterator[Derived]:
    for how in TABLE:
        usable = [name for name in names if name in whole or not how.needs_whole]
        pairs = (itertools.permutations if how.ordered else itertools.combinations)(usable, 2)
        if "{b}" in how.expression:
            yield from (Derived(how, a, b, 0) for a, b in pairs if a in paired and b in paired)
        else:
            yield from (Derived(how, a, a, k) for a in usable for k in how.constants)
