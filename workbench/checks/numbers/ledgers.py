"""Reads the ways in which accounts write a negative number."""

import re

_MONEY = re.compile(
    r"[$€£¥₹]|\b(?:profits?|loss(?:es)?|income|revenues?|expenses?|costs?|balance|ledger|earnings|cash|budget|variance"
    r"|accounting|financial|equity|ebitda?|margin|net|spending|deficit|sales|assets|liabilities|fiscal)\b",
    re.IGNORECASE,
)
_AMOUNT = r"\d[\d,]{0,20}(?:\.\d{1,9})?(?: ?%| (?:thousand|million|billion))?"
# Where a value is expected. After a word or another number, brackets hold a gloss: "twelve (12)".
_PLACE = r"(?P<place>(?:^|[:=|>{]|\b(?:is|was|of|be|to|at|equals|totals?|shows))[ *]{0,4})"
_CERTAIN = re.compile(rf"(?:[$€£¥₹]|\b(?:USD|EUR|GBP)) ?\( ?({_AMOUNT}) ?\)|[△▲] ?({_AMOUNT})")
_BRACKETED = re.compile(
    rf"{_PLACE}(?:\((?P<currency>[$€£¥₹])? ?(?P<amount>{_AMOUNT})\)(?! [A-Z][a-z])|(?P<trailed>{_AMOUNT})-(?=[.*]*$))",
    re.MULTILINE,
)
_MAY_BE_SIGNED = re.compile(r"\( ?[\d$€£¥₹]|[△▲]|-[.*]*$", re.MULTILINE)
_SAYS_LESS = re.compile(
    r"\b(?:loss|lost|los(?:e|es)|deficit|overdrawn|shortfall|short|decreased?|declined?|drop(?:ped)?|fell|down|below"
    r"|negative|owes?|debit|DR|in the red|unfavou?rable)\b",
    re.IGNORECASE,
)


def with_minus_signs(text: str, prompt: str) -> str:
    """The text with `$(12)` as `-12`. A bare `(12)` is taken so only in a question about money."""

    def signed(match: re.Match[str]) -> str:
        is_money = match["currency"] or _MONEY.search(prompt[-4000:]) or _MONEY.search(text[:4000])
        return f"{match['place']}-{match['amount'] or match['trailed']}" if is_money else match[0]

    return _BRACKETED.sub(signed, _CERTAIN.sub(r"-\1\2", text)) if _MAY_BE_SIGNED.search(text) else text


def says_less(words: str) -> bool:
    """Whether the words around a number may stand for its minus sign, as in "a loss of 12"."""
    return bool(_SAYS_LESS.search(words))
