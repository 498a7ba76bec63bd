"""Reads numbers in the ways that people write them."""

import re
from collections.abc import Container
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise

from workbench.checks.extract import languages
from workbench.core.text import holds_any

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SCALES |= {"dozen": 12, "lakh": 10**5, "crore": 10**7}
_PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_WORD, _SCALE, _PART = "|".join(sorted(_WORDS, key=len, reverse=True)), "|".join(_SCALES), "|".join(_PARTS)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_IMPLIED = {word: value for value, word in enumerate(_ORDINALS.split(), start=1)}
_IMPLIED |= {"none": 0, "once": 1, "single": 1, "twice": 2, "thrice": 3, "dozen": 12}
_SUPERSCRIPT = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_VULGAR = {"½": "1/2", "⅓": "1/3", "⅔": "2/3", "¼": "1/4", "¾": "3/4", "⅕": "1/5", "⅛": "1/8"}
_LARGEST_EXPONENT = 400
# Most words open otherwise, and are passed over without trying every form of a number.
_OPENINGS = "|".join(sorted({word[:2] for word in (*_WORDS, "negative", "minus", "a ")})).replace(" ", "[ ]")

_NUMERAL = re.compile(
    rf"""(?<![\w.^])(?=[-$€£¥₹ .\d]|{_OPENINGS})
    (?P<sign>(?<![\w)%])-|\bnegative[ ]|(?<![\d)][ ])\bminus[ ])?[$€£¥₹]?[ ]?(?P<inner>(?<=[$€£¥₹])-)?
    (?:
        (?:(?P<whole>\d{{1,9}})[ ](?:and[ ])?)?(?P<top>\d{{1,30}})/(?P<bottom>0*[1-9]\d{{0,30}})(?![\d/]|\.\d)
      | (?P<digits>
            \d{{1,3}}(?:\.\d{{3}})+,\d{{1,2}}(?!\d) | [1-9]\d{{0,2}}(?:\.\d{{3}}){{2,9}}(?!\d)
          | [1-9]\d{{0,2}}(?:[ ]\d{{3}}){{1,9}},\d{{1,2}}(?!\d)
          | [1-9]\d{{0,2}}(?:(?:,\d\d){{0,9}}(?:,\d{{3}}){{1,40}}|(?:[ '_]\d{{3}}){{1,9}})(?!\d)(?:\.\d{{1,60}})?
          | (?<!,)\d{{1,9}},\d{{1,2}}(?![\d,]) | \d{{1,400}}(?:\.\d{{1,400}})? | \.\d{{1,400}})
        (?:(?:e|[ ]?[x×*·][ ]?10\^)\(?(?P<exponent>[-+]?\d{{1,3}})\)?|\^\(?(?P<power>-?\d{{1,3}})\)?)?
        (?:[ ](?P<scale>{_SCALE})s?\b)?
      | (?P<words>(?:{_WORD}|a(?=[ ](?:{_SCALE})))
            (?:(?:[ -]|(?:(?<=red)|(?<=and)|(?<=ion))(?:[ ]and[ ]|,[ ]))(?:{_WORD}|{_SCALE})){{0,24}}\b
            (?:[ ]point(?:[ ](?:{_WORD})\b){{1,12}}|[ ]and[ ]a[ ]half\b|[ -](?:{_PART})s?\b)?)
    )
    (?P<percent>[ ]?(?:%|per[ ]?cent\b))?(?P<below>[ ]?(?:degrees|°[CF]?)[ ]below[ ]zero)?""",
    re.IGNORECASE | re.VERBOSE,
)

_DIGITS_AT_MOST = re.compile(r"[0-9]*")
_MAY_RECUR = re.compile(r"\.[\d\\(]")
_RECURRING = re.compile(
    r"(?<![\d.])(?P<whole>\d{1,20})\.(?P<fixed>\d{0,20}?)(?:\\(?:overline|bar|dot)\s?\{?(\d{1,20})\}?|\((\d{1,20})\)"
    r"|((?:\d[\u0305\u0307\u0304]){1,20})|(\d)(?: recurring| repeating)|(\d)\7\7+(?:\.\.\.|…))"
)
_IN_SCALES = re.compile(
    r"(?<![\d.,])(?:\d{1,3} (?:[mb]illion|thousand|crore|lakh),? (?:and )?(?=\d)){1,4}"
    r"\d{1,3}(?: (?:million|thousand|lakh)|(?![\d.,]\d|\d|[ -][a-z]))"
)
_MIXED = re.compile(
    rf"\b(?P<whole>\d{{1,9}}|(?<![a-z]-)(?<!ty )(?:{_WORD})) and (?P<count>an?|one|two|three)[ -](?P<part>{_PART})s?\b"
    rf"|\bhalf an? (?=hour|minute|day|year|mile|kilo|lit|met|dozen|{_SCALE})",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Numeral:
    value: Fraction
    text: str
    start: int
    end: int
    decimals: int = 0
    percent: bool = False
    in_words: bool = False
    following: str = ""  # where its unit is, if it has one
    preceding: str = ""
    largest: Fraction | None = None  # of a quantity in several units, the size of the first


class NumbersIn(Container[Fraction]):
    """The sizes of the numbers in a text. They are read only when one is looked up, which most checks never do."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _sizes(self) -> set[Fraction]:
        return {abs(numeral.value) for numeral in numerals(plain(self._text))}

    def __contains__(self, size: object) -> bool:
        return size in self._sizes


def plain(text: str) -> str:
    """The text with typographic and LaTeX forms of numbers rewritten as plain ones."""
    if _DIGITS_AT_MOST.fullmatch(text):
        return text
    text = _IN_SCALES.sub(_as_digits, text) if holds_any(text, _SCALES) else text
    text = _RECURRING.sub(_as_fraction, text) if _MAY_RECUR.search(text) else text
    text = _MIXED.sub(_as_mixed, text) if holds_any(text.lower(), _PARTS) else text
    if text.isascii() and "\\" not in text and "{" not in text:
        return text
    text = re.sub(r"[−‒–﹣－]", "-", languages.spaced(text))
    text = re.sub(r"[\u00a0\u2009\u202f]", " ", text)
    text = re.sub(r"\\[,!;]|\\(?=[$%])|\\left|\\right|\\[()\[\]]", "", text.replace("{,}", ","))
    text = re.sub(r"(?<=\d)(?=\\[dt]?frac)", " ", re.sub(r"(?<=frac)(\d)(\d)", r"{\1}{\2}", text))
    text = re.sub(r"\\[dt]?frac\{(-?\d+)\}\{(\d+)\}", r"\1/\2", text)
    text = re.sub(r"\\(?:text|mathbf|textbf|mathrm)\{([^{}]*)\}", r"\1", text)
    text = re.sub(r"\^\{(-?\d+)\}", r"^\1", text.replace("\\times", "×").replace("\\cdot", "·"))
    text = re.sub(r"(?<=\d)[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda m: "^" + m[0].translate(_SUPERSCRIPT), text)
    return re.sub(r"(\d?) ?([½⅓⅔¼¾⅕⅛])", lambda m: f"{m[1]} {_VULGAR[m[2]]}", text)


def _as_fraction(match: re.Match[str]) -> str:
    """A recurring decimal as the fraction that it is."""
    fixed, cycle = match["fixed"], re.sub(r"\D", "", "".join(filter(None, match.groups()[2:])))
    value = Fraction(f"{match['whole']}.{fixed}0") + Fraction(int(cycle), int("9" * len(cycle) + "0" * len(fixed)))
    return str(value)


def _as_digits(match: re.Match[str]) -> str:
    """`2 million 300 thousand` as `2300000`, provided that its scales fall."""
    parts = [(int(count), _SCALES.get(scale, 1)) for count, scale in re.findall(r"(\d+) ?([a-z]*)", match[0])]
    is_one = all(first[1] > second[1] for first, second in pairwise(parts))
    return str(sum(count * scale for count, scale in parts)) if is_one else match[0]


def _as_mixed(match: re.Match[str]) -> str:
    """`2 and a half` as `2.5`, and `half a million` as `0.5 million`."""
    if not match["part"]:
        return "0.5 "
    whole = int(match["whole"]) if match["whole"].isdigit() else _WORDS[match["whole"].lower()]
    value = whole + Fraction(_WORDS.get(match["count"].lower(), 1), _PARTS[match["part"].lower()])
    return str(float(value)) if 1000 % value.denominator == 0 else str(value)


@lru_cache(maxsize=256)
def numerals(text: str) -> tuple[Numeral, ...]:
    """Every number in text that has been through `plain`."""
    return tuple(numeral for match in _NUMERAL.finditer(text) if (numeral := _read(match)))


def _read(match: re.Match[str]) -> Numeral | None:
    value, decimals = _magnitude(match)
    if value is None:
        return None
    negative = match["sign"] or match["inner"] or match["below"]
    written, end = match[0].lstrip(), match.end()
    return Numeral(
        value=-value if negative else value,
        text=written,
        start=end - len(written),
        end=end,
        decimals=decimals,
        percent=bool(match["percent"]),
        in_words=bool(match["words"]),
        following=match.string[end : end + 30],
        preceding=match.string[max(0, end - len(written) - 30) : end - len(written)],
    )


def implied_values(text: str) -> set[Fraction]:
    """The numbers behind words such as "eighth" and "twice", which are too common in prose to be read as answers."""
    return {Fraction(_IMPLIED[word]) for word in re.findall(r"[a-z]+", text.lower()) if word in _IMPLIED}


def all_values(text: str) -> set[Fraction]:
    return {numeral.value for numeral in numerals(plain(text))} | implied_values(text)


def sole_value(text: str) -> Fraction | None:
    """The number in an answer that is nothing more than "8", "8th" or "the eighth"."""
    word = re.sub(r"^the |(?<=\d)(?:st|nd|rd|th)$", "", text.lower().strip(" .*"))
    if word in _IMPLIED:
        return Fraction(_IMPLIED[word])
    return numeral.value if (numeral := as_numeral(word)) else None


def as_numeral(value: object) -> Numeral | None:
    """The number that the whole value is, if it is one."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = plain(str(value)[:1000]).strip().removeprefix("+").removesuffix(".").rstrip("$€£ ")
    found = numerals(text)
    return found[0] if len(found) == 1 and found[0].text == text else None


def _magnitude(match: re.Match[str]) -> tuple[Fraction | None, int]:
    if match["words"]:
        return _from_words(match["words"].lower()), 0
    if match["top"]:
        return int(match["whole"] or 0) + Fraction(int(match["top"]), int(match["bottom"])), 0
    digits = match["digits"]
    if digits.isdigit() and not (match["exponent"] or match["power"] or match["scale"]):
        return Fraction(int(digits)), 0
    if re.search(r",\d{1,2}$", digits) or digits.count(".") > 1:
        digits = digits.replace(".", "").replace(",", ".")
    digits = re.sub(r"[, '_]", "", digits)
    value, exponent, power = Fraction(digits), int(match["exponent"] or 0), int(match["power"] or 1)
    if abs(exponent) > _LARGEST_EXPONENT or abs(power) * len(digits) > _LARGEST_EXPONENT or (power < 0 and not value):
        return None, 0
    scale = _SCALES.get((match["scale"] or "").lower(), 1)
    decimals = len(digits.partition(".")[2]) - exponent - len(str(scale)) + 1
    return value**power * Fraction(10) ** exponent * scale, decimals


def _from_words(text: str) -> Fraction:
    whole, _, decimals = text.partition(" point ")
    if whole.endswith(" and a half"):
        return _from_words(whole.removesuffix(" and a half")) + Fraction(1, 2)
    total, group, part = 0, 0, 1
    for word in re.findall(r"\w+", whole):
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        else:
            group += _WORDS.get(word, 0)
            part = _PARTS.get(word.removesuffix("s"), part)
    after_point = "".join(str(_WORDS.get(word, 0)) for word in decimals.split())
    return Fraction(total + group, part) + Fraction(f"0.{after_point}0")
