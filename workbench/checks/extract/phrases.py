"""Compares phrases apart from case, accents, punctuation and articles."""

import re
import unicodedata
from functools import lru_cache

_ARTICLES = frozenset({"a", "an", "the"})
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_TOKEN = re.compile(
    rf"""[{_UNSPACED}]
       | (?:(?<![\w-])-)?\d+(?:\.\d+)*[^\W{_UNSPACED}]*
       | \b(?:ab|[a-fo])[+-](?![\w+-])  # a grade or a blood group
       | [^\W_{_UNSPACED}]+(?:\+\+|\#)?""",
    re.VERBOSE,
)
# The A of "vitamin A" is no article, so it is spelt out.
_LETTER_A = re.compile(r"\b(?:vitamin|hepatitis|type|group|class|grade|serie|plan) a(?![\w+-])", re.IGNORECASE)
_SILENT = re.compile(r"['’]s\b|['’]|(?<=\d),(?=\d{3})|(?<=\b[a-z])\.(?=[a-z]\b)")


@lru_cache(maxsize=32)
def normal(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.replace("&", " and ").replace("−", "-"))
    bare = decomposed if decomposed.isascii() else "".join(c for c in decomposed if not unicodedata.combining(c))
    tokens = _TOKEN.findall(_SILENT.sub("", _LETTER_A.sub(r"\g<0>ay", bare).casefold()))
    return " ".join([token for token in tokens if token not in _ARTICLES] or tokens)


def mentions(text: str, phrase: str) -> bool:
    """Whether one normal text holds another as whole words."""
    return bool(phrase) and f" {phrase} " in f" {text} "


def longest_mentions(text: str, phrases: list[str]) -> list[str]:
    """Returns the normal phrases that a normal text holds, less those that are only part of another that it holds."""
    found = [phrase for phrase in phrases if mentions(text, phrase)]
    return [phrase for phrase in found if not any(other != phrase and mentions(other, phrase) for other in found)]


def trigram_share(text: str, phrase: str) -> float:
    """The share of the phrase's character trigrams that the text has."""
    trigrams = {phrase[start : start + 3] for start in range(max(1, len(phrase) - 2))}
    return sum(trigram in text for trigram in trigrams) / len(trigrams)
