"""Tells the numbers and words that a question supplies from those that a reply brings in."""

import re
from itertools import combinations
from math import isclose

FIGURE = re.compile(r"(?<![\w.^])(?<!\^\{)\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,15})?")
_SPELT = "one two three four five six seven eight nine ten eleven twelve"
_NAMED = {word: value for value, word in enumerate(_SPELT.split(), start=1)}
_NAMED |= {"twice": 2, "half": 2, "double": 2, "triple": 3, "dozen": 12, "twenty": 20, "hundred": 100}
_COMMON = re.compile(
    r"what|which|when|where|there|the[nmy]|their|th[eo]se|that|this|with|from|have|does|were|will|would|many|much"
    r"|each|also|into|than|about|after|answer|question|the|and|for|are|was|how|has|its|per"
)
_UNIT_AFTER = re.compile(r"[ -]?(%|°|(?!(?:and|or|is|it|the|to|of|in|you|we)\b)[a-z][a-z/]*)")
_NAME_BEFORE = re.compile(r"(?:\b([a-z]) ?= ?|\b([a-z]{4,}) (?:of |= ?)?\$?)$")
_MOST_COMBINED = 12


def value_of(figure: re.Match[str]) -> float:
    return float(figure[0].replace(",", ""))


def figures(text: str) -> list[float]:
    """The numbers that the text writes in digits, in order and without their signs."""
    return [value_of(figure) for figure in FIGURE.finditer(text)]


def values(text: str) -> set[float]:
    """The numbers that the text writes in digits or in a word."""
    return {*figures(text), *(_NAMED[word] for word in re.findall(r"[a-z]+", text.lower()) if word in _NAMED)}


def topics(text: str) -> set[str]:
    """The stems of the words that say what the text is about."""
    words = re.findall(r"[^\W\d_]{3,}", text.lower())
    return {word.removesuffix("s")[:4] for word in words if not _COMMON.fullmatch(word)}


def roles(figure: re.Match[str]) -> set[str]:
    """What a number measures, going by the words beside it: `hour` in "3 hours", and `n` in "n = 6"."""
    before = figure.string[max(0, figure.start() - 20) : figure.start()].lower()
    unit, name = _UNIT_AFTER.match(figure.string, figure.end()), _NAME_BEFORE.search(before)
    words = [unit and unit[1], name and (name[1] or name[2]), before[-1:] if before.endswith(tuple("$€£")) else None]
    return {word.removesuffix("s") for word in words if word and not _COMMON.fullmatch(word)}


def follows_from(value: float, prompt: str) -> bool:
    """Whether one step of arithmetic on the question's numbers gives the value."""
    given = figures(prompt)[-_MOST_COMBINED:]
    shares = [float(share) for share in re.findall(r"(?<![\d.])(\d{1,2})%", prompt)]
    return abs(value - 100) in shares or any(_makes(value, *pair) for pair in combinations(given, 2))


def _makes(value: float, first: float, second: float) -> bool:
    quotients = [first / second, second / first] if first and second else []
    results = first + second, abs(first - second), first * second, first * second / 100, *quotients
    return any(isclose(value, result) for result in results)
