"""Reads the unit after a number, and converts between the common ones."""

import re
from dataclasses import dataclass
from fractions import Fraction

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
        "oz ounce": "28.349523125",
        "lb pound": "453.59237",
    },
    "volume": {"ml millilitre milliliter": "0.001", "l litre liter": "1"},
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
_NAME = re.compile(r"[ *-]{0,3}(?:degrees? )?(°?[a-z]+(?:/[a-z]+)?)(?![\w^²³'])", re.IGNORECASE)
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
    name = found[1].lower() if (found := _NAME.match(text)) else ""
    return _UNITS.get(name) or _UNITS.get(name.removesuffix("s"))


def is_unit(text: str) -> bool:
    """Whether this, after a number, is a unit or a thing counted, and not the rest of `2x`, `1990s` or `5 pm`."""
    if not _WRITTEN.fullmatch(text) or text.strip() in ("am", "pm", "pi") or text == "s":
        return False
    counted = text.startswith(" ") and not re.fullmatch(" [a-z]", text)
    return counted or text.startswith("°") or bool(unit_opening(text))
