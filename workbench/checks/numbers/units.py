"""Reads the unit after a number, and converts between the common ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from workbench.checks.numbers.numerals import Numeral
from workbench.core.text import holds_any

_SIZES = {
    "length": {
        "mm millimetre millimeter": "0.001",
        "cm centimetre centimeter": "0.01",
        "m metre meter": "1",
        "km kilometre kilometer": "1000",
        "inch inches": "0.0254",
        "ft foot feet": "0.3048",
        "yd yard": "0.9144",
        "mi mile": "1609.344",
    },
    "mass": {
        "mg milligram": "0.001",
        "g gram": "1",
        "kg kilo kilogram": "1000",
        "tonne": "1000000",
        "stone": "6350.29318",
        "oz ounce": "28.349523125",
        "lb pound": "453.59237",
    },
    "volume": {"ml millilitre milliliter": "0.001", "l litre liter": "1"},
    "US volume": {"cup": "1", "pint": "2", "qt quart": "4", "gal gallon": "16"},
    "time": {
        "ms millisecond": "0.001",
        "s sec second": "1",
        "min minute": "60",
        "h hr hour": "3600",
        "day": "86400",
        "week": "604800",
        "month": "2629800",
        "yr year": "31557600",
        "decade": "315576000",
    },
    "speed": {"m/s": "1", "km/h kph": "5/18", "mph": "0.44704"},
    "money": {"cent": "0.01", "dollar": "1"},
    "Celsius": {"°c celsius": "1"},
    "Fahrenheit": {"°f fahrenheit": "1"},
}
_NAME = re.compile(r"[ *-]{0,3}(?:degrees? )?(°?[a-z]+(?:/[a-z]+)?)(?![a-z^²³'])", re.IGNORECASE)
_ASKED = re.compile(
    r"\b(?:how many|(?:answer|that|it|this|is|give|express\w*|measured)[^.?]{0,30}\bin) (?=[a-z])|[,(] ?in ", re.I
)
_JOINS = re.compile(r" ?[a-z]+\.?,? ?(?:and )?", re.IGNORECASE)
_CLOCK = re.compile(r"(?<![\d:])(\d{1,2}) ?h ?([0-5]\d)(?: ?m(?:ins?)?)?\b")
_MAY_BE_CLOCK = re.compile(r"h ?[0-5]")
_HEIGHT = re.compile(r"""(?<![\d.])(\d{1,2})['′] ?(\d{1,2})(?:["″]|'')""")
_WRITTEN = re.compile(r" ?°[CF]?| ?[a-zµ]+(?:/[a-z]+)?(?:\^?[23²³])?| (?:square|cubic|degrees) \w+| [kM]?[NJWVKL]")


@dataclass(frozen=True)
class Unit:
    measures: str
    size: Fraction


_UNITS = {
    name: Unit(measures, Fraction(size))
    for measures, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}


def unit_opening(text: str) -> Unit | None:
    name = found[1].lower() if (found := _NAME.match(text)) and text[found.end() :][:1] not in ("2", "3") else ""
    return _UNITS.get(name) or _UNITS.get(name.removesuffix("s"))


def is_unit(text: str) -> bool:
    """Whether this, after a number, is a unit or a thing counted, and not the rest of `2x`, `1990s` or `5 pm`."""
    if not _WRITTEN.fullmatch(text) or text.strip() in ("am", "pm", "pi") or text == "s":
        return False
    counted = text.startswith(" ") and not re.fullmatch(" [a-z]", text)
    return counted or text.startswith("°") or bool(unit_opening(text))


def unit_asked(prompt: str) -> Unit | None:
    """The unit in which the question's last sentences want the answer."""
    ending = prompt[-200:]
    units = (unit_opening(ending[cue.end() :].removeprefix("more ")) for cue in _ASKED.finditer(ending))
    return next(reversed(list(units)), None)


def spelt_out(text: str) -> str:
    """The text with `2h30` and `5'6"` written with their units."""
    text = _CLOCK.sub(r"\1 hours \2 minutes", text) if _MAY_BE_CLOCK.search(text) else text
    return _HEIGHT.sub(r"\1 feet \2 inches", text) if holds_any(text, "'′") else text


def joined(found: Sequence[Numeral], text: str) -> list[Numeral]:
    """The numerals, with each quantity in several units, such as `2 hours 30 minutes`, as one in its smallest."""
    merged: list[Numeral] = []
    for part in found:
        last = merged[-1] if merged else None
        large, small = last and unit_opening(last.following), unit_opening(part.following)
        if not (last and large and small and _JOINS.fullmatch(text, last.end, part.start)):
            merged.append(part)
        elif large.measures == small.measures and 0 <= part.value * small.size < large.size > small.size:
            value, written = last.value * large.size / small.size + part.value, text[last.start : part.end]
            merged[-1] = replace(part, value=value, text=written, start=last.start, largest=last.largest or large.size)
        else:
            merged.append(part)
    return merged


def is_in_larger_unit(amount: Fraction, other: Fraction, unit: Unit | None) -> bool:
    """Whether `other` is the amount in some larger unit, as 3 is 36 months in years."""
    larger = (each for each in _UNITS.values() if unit and each.measures == unit.measures and each.size > unit.size)
    return unit is not None and any(amount * unit.size == other * each.size for each in larger)
