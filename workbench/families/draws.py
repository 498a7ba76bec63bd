"""Draws cases from a family. Its code runs in the sandbox, many draws at a time."""

import datetime
import itertools
import math
from collections.abc import Callable, Container, Iterator, Sequence
from decimal import Decimal
from random import Random
from typing import Any

from workbench import sandbox
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Values
from workbench.core.text import storable
from workbench.families.family import ANSWER, WHERE, Domain, Family, Range, render

_BATCH = 250
_LONGEST_VALUE = 200  # a longer feature is a passage of the prompt, and of no use in a rule
_LONGEST_PROMPT = 1_000_000
_TRIES_EACH = 40


class FamilyError(WorkbenchError):
    def __init__(self, family: Family, problem: str) -> None:
        super().__init__(
            f"The family {family.name!r} {problem}.", "Correct it; `workbench families FILE` checks a file."
        )


class FamilyCodeError(FamilyError):
    """A family's code failed, or gave a value that cannot be used."""


def values_at(domain: Domain, positions: Sequence[float]) -> list[Any]:
    if isinstance(domain, Range):
        return domain.values_at(positions)
    return [domain[min(len(domain) - 1, int(position * len(domain)))] for position in positions]


def value_at(domain: Domain, position: float) -> Any:
    return values_at(domain, [position])[0]


def random_points(family: Family, count: int, position: Callable[[], float]) -> list[dict[str, Any]]:
    columns = [values_at(domain, [position() for _ in range(count)]) for domain in family.params.values()]
    return [dict(zip(family.params, point, strict=True)) for point in zip(*columns, strict=True)]


def every_point(family: Family) -> list[dict[str, Any]]:
    def values(domain: Domain) -> list[Any]:
        if not isinstance(domain, Range):
            return domain
        even = domain.model_copy(update={"scale": "linear"})
        return [even.at((step + 0.5) / even.size) for step in range(even.size)]

    grid = itertools.product(*map(values, family.params.values()))
    return [dict(zip(family.params, point, strict=True)) for point in grid]


def _program(family: Family, extra: Sequence[str]) -> str:
    steps = family.steps()
    lines = [f"def _solve({', '.join(family.params)}):"]
    for name, expression in steps.items():
        lines.append(f"    {name} = ({expression.strip()}\n)")
        if name == WHERE:
            lines.append(f"    if not {WHERE}:\n        return None")
    results = [*family.features, ANSWER, *(f"({expression.strip()}\n)" for expression in extra)]
    lines.append(f"    return [{', '.join(results)}]")
    return "\n".join([family.setup, *lines, "[_solve(*_point) for _point in _points]"])


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if value is None or (isinstance(value, int) and value.bit_length() < 10_000):
        return value
    if isinstance(value, float | Decimal) and math.isfinite(value):
        return float(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    raise ValueError(f"a value of type {type(value).__name__} that cannot be stored")


def solve(family: Family, points: Sequence[Values], extra: dict[str, str] | None = None) -> list[dict[str, Any]]:
    """Each valid point with its features, its answer and the values of any extra expressions."""
    extra = extra or {}
    program, names = _program(family, list(extra.values())), [*family.features, ANSWER, *extra]
    solved = []
    for start in range(0, len(points), _BATCH):
        batch = [[point[name] for name in family.params] for point in points[start : start + _BATCH]]
        try:
            for point, results in zip(batch, sandbox.run(program, {"_points": batch}), strict=True):
                if results is not None:
                    solved.append(dict(zip([*family.params, *names], [*point, *map(_plain, results)], strict=True)))
        except sandbox.SandboxError as error:
            raise FamilyCodeError(family, f"has code that fails with {error}") from None
        except (ValueError, TypeError) as error:
            raise FamilyCodeError(family, f"has code that gives {error}") from None
    return solved


def brief(values: Values) -> dict[str, Any]:
    return {k: v for k, v in values.items() if not isinstance(v, str) or len(v) <= _LONGEST_VALUE or k == ANSWER}


def to_case(family: Family, values: Values, parent: str | None = None, move: str | None = None) -> Case:
    if any(name not in values for name in family.features):
        values = solve(family, [values])[0]
    try:
        prompt = render(family.prompt, values)
    except (ValueError, TypeError) as error:
        raise FamilyError(family, f"has a prompt that cannot be filled in: {error}") from None
    answer = values[ANSWER]
    if answer is None or answer == "" or len(prompt) > _LONGEST_PROMPT:
        raise FamilyError(family, "gives a blank answer, or a prompt of over a million characters")
    check = family.check or ("list" if isinstance(answer, list) else None)
    return Case(
        prompt, answer, check, source=family.name, family=family.name, values=brief(values), parent=parent, move=move
    )


def prerequisite_cases(family: Family, values: Values) -> list[tuple[Case, str]]:
    """For one valid draw, each prerequisite as a case of its own, with the sentence that supplies it."""
    asked = {f"_prerequisite{index}": each.answer for index, each in enumerate(family.prerequisites)}
    if not asked:
        return []
    row, found = solve(family, [values], asked)[0], []
    for key, each in zip(asked, family.prerequisites, strict=True):
        try:
            prompt, fact = render(each.prompt, row), render(each.fact, row | {ANSWER: row[key]})
        except (ValueError, TypeError) as error:
            raise FamilyError(family, f"has a prerequisite, {each.name!r}, that cannot be filled in: {error}") from None
        if row[key] is None or row[key] == "":
            raise FamilyError(family, f"gives a blank answer to its prerequisite {each.name!r}")
        check = each.check or ("list" if isinstance(row[key], list) else None)
        found.append((Case(prompt, row[key], check, source=family.name, move="prerequisite"), fact))
    return found


def sample(
    family: Family, rng: Random, count: int, position: Callable[[], float] | None = None
) -> list[dict[str, Any]]:
    """About `count` valid draws, with repeats. Fewer when valid draws are rare."""
    found: list[dict[str, Any]] = []
    for _ in range(_TRIES_EACH):
        points = random_points(family, max(50, count - len(found)), position or rng.random)
        for start in range(0, len(points), _BATCH):  # so that long passages are never all held at once
            found += map(brief, solve(family, points[start : start + _BATCH]))
        if len(found) >= count:
            break
    return found[:count]


def stream(family: Family, rng: Random) -> Iterator[dict[str, Any]]:
    """Random draws until the family is used up, or valid ones cannot be found. Some may repeat."""
    for _ in range(max(1, family.size // _BATCH)):
        if not (batch := sample(family, rng, _BATCH)):
            break
        yield from batch
    if family.size <= 100_000:
        points = every_point(family)
        rng.shuffle(points)
        yield from solve(family, points)


def distinct_cases(family: Family, rng: Random, known: Container[str] = ()) -> Iterator[Case]:
    seen: set[str] = set()
    repeats = 0
    for values in stream(family, rng):
        case = to_case(family, values)
        repeats = repeats + 1 if case.id in seen or case.id in known else 0
        if not repeats:
            seen.add(case.id)
            yield case
        elif repeats > 5_000 and family.size > 100_000:
            return


def draw_evenly(families: Sequence[Family], count: int, seed: int) -> list[Case]:
    """Distinct cases from each family in turn. A small family leaves its turns to the others."""
    streams = [distinct_cases(family, Random(f"{seed} {family.name}")) for family in families]
    turns = itertools.chain.from_iterable(itertools.zip_longest(*streams))
    return list(itertools.islice(filter(None, turns), count))


def try_out(family: Family, count: int = 200) -> list[Case]:
    """Some of the family's cases, or the error that shows why it has none."""
    cases = [to_case(family, values) for values in solve(family, sample(family, Random(0), count))]
    if not cases and not (cases := list(itertools.islice(distinct_cases(family, Random(0)), count))):
        raise FamilyError(family, f"has no valid draws: `where = {family.where}` was never true")
    prerequisite_cases(family, cases[0].values)
    return cases
