"""Plants weaknesses in a file of families, and says how the stand-in's three models answer.

planted   two weaknesses in each family
patched   the same without the first four, and with one new one
flat      no weakness, and more noise
"""

import math
import re
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from random import Random

FAMILIES = Path(__file__).with_name("families.toml")
SMALLEST, LARGEST = 0.005, 0.12  # the share of its family that a weakness covers
FAILS_INSIDE, FAILS_OUTSIDE, FAILS_FLAT = 0.85, 0.03, 0.10
REPAIRED = 4

_CALLS = {each.__name__: each for each in (abs, all, any, int, len, max, min, round, str, sum)}
_CALLS["matches"] = lambda pattern, text: bool(re.search(pattern, text))


@cache
def _compiled(expression):
    return compile(expression, "<rule>", "eval")


def evaluate(expression, point):
    """Gives an expression's value at a point. There is no sandbox: give it only your own families and rules."""
    return eval(_compiled(expression), {"__builtins__": _CALLS, **point})


@dataclass(frozen=True)
class Family:
    """A prompt template with its parameters. A point is a dict of one case's parameters and its `answer`."""

    name: str
    prompt: str
    answer: str
    params: dict

    def draw(self, rng):
        """Gives a random point."""
        return self._solved({name: _draw_value(values, rng) for name, values in self.params.items()})

    def read(self, prompt):
        """Gives the point that a prompt was made from, or None if it is not of this family."""
        if not (found := self._pattern.fullmatch(prompt)):
            return None
        texts = found.groupdict().items()
        return self._solved({name: text if isinstance(self.params[name], list) else int(text) for name, text in texts})

    def _solved(self, values):
        return values | {"answer": evaluate(self.answer, values)}

    @cached_property
    def _pattern(self):
        pattern = re.escape(self.prompt)
        for name, values in self.params.items():
            allowed = "|".join(map(re.escape, values)) if isinstance(values, list) else r"-?\d+"
            pattern = pattern.replace(rf"\{{{name}\}}", f"(?P<{name}>{allowed})")
        return re.compile(pattern)


def _draw_value(values, rng):
    if isinstance(values, list):
        return rng.choice(values)
    if values.get("scale") == "log":
        return round(math.exp(rng.uniform(math.log(values["min"]), math.log(values["max"]))))
    return rng.randint(values["min"], values["max"])


@dataclass(frozen=True)
class Weakness:
    family: str
    rule: str


def _condition(name, sample, share, rng):
    """Gives a choice, or else a threshold or an interval that holds for about this share of the sample."""
    values = sorted(point[name] for point in sample)
    if isinstance(values[0], str):
        return f"{name} == {rng.choice(values)!r}"
    width = int(share * len(values))
    start = rng.randrange(len(values) - width)
    interval = f"{values[start]} <= {name} <= {values[start + width]}"
    return rng.choice((f"{name} <= {values[width]}", f"{name} >= {values[-1 - width]}", interval))


def _plant(family, count, rng):
    """Gives weaknesses of one to three conditions that share no case of a sample, of sizes spread on a log scale."""
    sample, taken, planted = [family.draw(rng) for _ in range(4_000)], set(), []
    while len(planted) < count:
        share = math.exp(rng.uniform(math.log(SMALLEST), math.log(LARGEST)))
        names = rng.sample(list(sample[0]), rng.randint(1, 3))
        rule = " and ".join(_condition(name, sample, share ** (1 / len(names)), rng) for name in names)
        inside = {index for index, point in enumerate(sample) if evaluate(rule, point)}
        if SMALLEST <= len(inside) / len(sample) <= LARGEST and not inside & taken:
            taken |= inside
            planted.append(Weakness(family.name, rule))
    return planted


@dataclass(frozen=True)
class Answer:
    value: int
    confidence: float


class World:
    """The families, and the weaknesses of each model. The seed decides the rules and which cases fail."""

    def __init__(self, families, seed, rates=None):
        self._fails_inside, self._fails_outside = rates or (FAILS_INSIDE, FAILS_OUTSIDE)
        tables = tomllib.loads(Path(families).read_text())["family"]
        self.families = {t["name"]: Family(t["name"], t["prompt"], t["answer"], t["params"]) for t in tables}
        self.seed, rng = seed, Random(seed)
        broken_later = rng.choice(list(self.families))
        by_family = {name: _plant(each, 3 if name == broken_later else 2, rng) for name, each in self.families.items()}
        new = by_family[broken_later].pop()
        planted = [weakness for each in by_family.values() for weakness in each]
        rng.shuffle(planted)
        self.models = {"planted": planted, "patched": [*planted[REPAIRED:], new], "flat": []}

    def answer(self, model, prompt, attempt=0):
        """Gives a model's answer, or None for a prompt of no family. Another `attempt` draws its luck afresh."""
        for family in self.families.values():
            if point := family.read(prompt):
                break
        else:
            return None
        # The model is left out of the seed, so two models differ only where their weaknesses do.
        luck = Random(f"{self.seed} {attempt} {prompt}")
        fails = luck.random() < self._failure_rate(model, family, point)
        # Slips look alike inside and outside a weakness, so a wrong answer gives no hint of where it came from.
        slip = luck.choice((-1, 1)) * luck.randint(1, 30) if fails else 0
        doubts = fails and model != "flat"
        return Answer(point["answer"] + slip, luck.uniform(0.5, 0.9) if doubts else luck.uniform(0.65, 0.99))

    def _failure_rate(self, model, family, point):
        if model == "flat":
            return FAILS_FLAT
        weak = any(each.family == family.name and evaluate(each.rule, point) for each in self.models[model])
        return self._fails_inside if weak else self._fails_outside
