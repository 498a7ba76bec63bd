"""Text that is safe to store and to show."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

_SURROGATE = re.compile("[\ud800-\udfff]")
# Control characters but the newline, and the invisible ones that reorder, hide or break text.
_INVISIBLE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff]"
)


# The English words that any text has. Negations and counts are not among them, as a model can trip on those.
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about also am an and are as at be been being but by can could did do does for from had has have he her him
        his how i in into is it its me my of on or our s she so t that the their them then there these they this those
        to us was we were what when where which who will with would you your""",
    )
)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return "    " if code == 9 else f"\\x{code:02x}" if code < 256 else f"\\u{code:04x}"


def visible(text: str) -> str:
    """The text with every character that a terminal would obey spelled out, as in `\\x1b`."""
    return _INVISIBLE.sub(_escape, text.replace("\r\n", "\n"))


def storable(text: str) -> str:
    """The text without lone surrogates, which UTF-8 cannot hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def one_line(text: str, width: int = 80) -> str:
    """The start of the text, visible and on one line."""
    line = " ".join(visible(text[: width * 4]).split())
    return line if len(line) <= width and len(text) <= width * 4 else line[: width - 1] + "…"


def abridged(text: str, limit: int) -> str:
    """The two ends of a long text, which is where questions and final answers are."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n[… {len(text) - limit:,} characters left out …]\n{text[-(limit // 2) :]}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def roughly(count: float) -> str:
    """A count that may be astronomical, such as that of the rules in a class."""
    return f"{count:,.0f}" if count < 1e9 else f"10^{math.log10(count):.0f}"


def holds_any(text: str, parts: Iterable[str]) -> bool:
    """Whether one of the parts is in the text. This is many times quicker than a pattern, which it can often spare."""
    return any(map(text.__contains__, parts))


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)?", text.casefold())


def jaccard(a: str, b: str) -> float:
    """The share of their distinct words that two texts have in common."""
    first, second = set(words(a)), set(words(b))
    return len(first & second) / len(first | second) if first or second else 1.0


@lru_cache(maxsize=4_096)
def _canonical(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.sub(r"[\W_]+", "_", spaced.lower()).strip("_")


def canonical(name: object) -> str:
    """A column's name apart from case and spacing: `expected_answer` for `Expected Answer` and `expectedAnswer`."""
    return _canonical(str(name)[:200])


def filled(template: str, **values: str) -> str:
    """The template with each `{name}` replaced, in one pass. Any other braces, its own or a value's, stay as text."""
    return re.sub("|".join(f"{{{name}}}" for name in values), lambda found: values[found[0][1:-1]], template)


def last_mention(answer: str, text: str) -> tuple[int, int] | None:
    """Where the text last gives the answer. Some checkers fold an answer's letter case away, so any case will do."""
    pattern = rf"(?<![\w.-]){re.escape(answer)}(?!\w)"
    for flags in (re.NOFLAG, re.IGNORECASE) if len(answer) > 1 else (re.NOFLAG,):
        if answer and (found := [*re.finditer(pattern, text, flags)]):
            return found[-1].span()
    return None
