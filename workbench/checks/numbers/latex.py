"""Checks LaTeX maths with math-verify."""

import re
from functools import cache
from typing import Any

from workbench.checks import guard
from workbench.checks.attempt import BEYOND_CHECKER, NO_ANSWER, UNSURE, Attempt, mismatch, passed, unverified
from workbench.checks.extract import final
from workbench.checks.numbers import roots
from workbench.checks.numbers.final_number import readings
from workbench.checks.numbers.numerals import Numeral, as_numeral, plain
from workbench.core.records import Verdict
from workbench.core.text import holds_any

_INLINE = re.compile(r"\$\$([^$]+)\$\$|\$([^$\n]+)\$|\\\((.{1,400}?)\\\)|\\\[(.{1,400}?)\\\]", re.DOTALL)
_SPACING = re.compile(r"\s|\\[,!;]|\\left|\\right|\$|(?<=\\)[dt](?=frac)")
_PROSE = re.compile(r"(?<![\\a-zA-Z{])[a-zA-Z]{3,}\s+[a-zA-Z]{2,}")
_WORD = re.compile(r"(?<![\\a-zA-Z])[a-zA-Z]{3}|≈")
_BEYOND_NUMERALS = re.compile(
    r"""\\(?:sqrt|pi|pm|[dt]?frac|infty|log|ln|[dt]?binom|choose|sin|cos|tan|exp|lfloor|lceil|div) | [√∛π±]
      | \d!(?:!|\$|[ ]?[/×*·]) | ^\$?\|-?\d+\| | \de?\^\(?\{?[a-z] | \be\^ | \d[ ]?[×*·÷][ ]?(?!10\^)\d | \d\*\*\d
      | \d[a-z]?[ ]?\+[ ]?\d | ^-?\d+[inxy]$  # algebra
      | \d,[ ]-?\d | \(-?\d+,\d\)  # several values""",
    re.VERBOSE,
)
_SURD = re.compile(
    r"-?(?:\d[\d.]* ?[*×·/]? ?)?(?:(?:[√∛]|\\?sqrt) ?(?:\d+|\(\d+\)|\{\d+\})|π|\\pi\b|(?<![a-z])pi\b)(?: ?/ ?\d+)?"
)
_SETS = re.compile(
    r"(?:[a-z] ?(?:∈|\\in|=) ?)?(?:[\[({][^\[\](){}]*,[^\[\](){}]*[\])}](?: ?(?:∪|U|\\cup) ?)?)+"
    r"|(?:[-\d./]+ ?(?:[<>]=?|[≤≥]) ?)?(?<![a-zA-Z])[a-z] ?(?:[<>]=?|[≤≥≠]|!=) ?-?\d+(?:[./]\d+)?"
    r"|-?\d+(?:[./]\d+)? ?(?:[<>]=?|[≤≥]) ?[a-z]\b"
)
# How people type what the parser wants as LaTeX.
_TYPED = {
    r"(?:√|(?<![\\a-z])sqrt)(?:(\d+|[a-z])|\(([^()]*)\))": r"\\sqrt{\1\2}",
    r"∛\(?(\d+)\)?": r"\\sqrt[3]{\1}",
    r"π|(?<![\\a-z])pi\b": r"\\pi ",
    r"∞|(?<![\\a-z])inf(?:inity)?\b": r"\\infty ",
    r"≤|<=": r"\\le ",
    r"≥|>=": r"\\ge ",
    r"≠|!=": r"\\ne ",
    r"∪|(?<=[\])]) ?U ?(?=[\[(])": r"\\cup ",
    r"^[a-z] ?(?:∈|\\in\b) ?": "",
    r"∅|^\\?\{ ?\\?\}$|\\varnothing": r"\\emptyset",
    r"−": "-",
    r"\*\*": "^",
    r"[×·]": r"\\cdot ",
    r"÷": "/",
    r"^\{([^{}]*)\}$": r"\\{\1\\}",
}
_IN_WORDS = re.compile(r"[<>≤≥][^{}]*\b(?:or|and)\b")
_CONNECTIVE = re.compile(r"^(?:(?:so|thus|hence|therefore|then|it's|we get|solution)\b[,:]? )+", re.IGNORECASE)
_INERT = re.compile(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?|[a-zA-Z][a-zA-Z0-9_]*")  # a lone number or name calls nothing
# The parser hands its number tokens to sympy as source text, so only the characters of maths may reach it.
_MATHS = re.compile(r"(?!.*__)(?!.*\.[a-zA-Z])[\w\s\\{}()\[\]+\-*/^=<>|,.!%&$:;°√∛π∞≤≥≠∪∈∅−×·÷±]{1,1000}", re.DOTALL)


def looks_like_latex(text: str) -> bool:
    if re.search(r"^∅$|\\[a-zA-Z]{2}|\w\^[\d{]|^\$.+\$$|^\d+_\{?\d|^[a-z] [-+] [a-z]$", text):
        return True
    if (
        _SETS.match(text)
        and not _WORD.search(re.sub(r"inf(?:inity)?|\bor\b|\band\b", "", text))
        and re.search(r"\d", text)
    ):
        return not _SETS.sub("", text).replace("or", "").replace("and", "").strip()
    if _SURD.fullmatch(text) and text != "pi":
        return True
    symbols_only = re.fullmatch(r"[\d\s(),+\-*/=.a-z\[\]]+", text) and not re.search(r"[a-z]{3}", text)
    numbers_only = re.fullmatch(r"[\d\s,./-]+", text)
    has_operation = re.search(r"[-+=(]|^\d+[a-z]$", text) and not re.fullmatch(r"\d+s", text)
    return bool(symbols_only and not numbers_only and has_operation and re.search(r"\d", text))


def marks_expression(text: str) -> bool:
    """Whether the marked answer is maths such as 2√3, which reading its first number would get wrong."""
    if not (stated := final.stated(text)):
        return False
    marked = plain(stated).rpartition("=")[2]
    is_factorial = re.fullmatch(r"\d+!", marked.strip()) and re.search(r"\d!\s?(?:\}|\\\))", text)
    return bool(is_factorial or _BEYOND_NUMERALS.search(marked)) and not _WORD.search(marked) and "approx" not in marked


def around(numeral: Numeral) -> str | None:
    """The root or multiple of π that a number in a sentence is only part of."""
    start, text = len(numeral.preceding), numeral.preceding + numeral.text + numeral.following
    surds = _SURD.finditer(text) if holds_any(text, ("√", "∛", "sqrt", "π", "pi")) else ()
    return next((each[0] for each in surds if each.start() <= start < each.end()), None)


def final_expression(text: str) -> str | None:
    marked = final.stated(text)
    inline = ["".join(groups) for groups in _INLINE.findall(marked or text)]
    if inline:
        inline = [each for each in inline if not each.isalpha()] or inline
        return inline[0 if marked else -1].strip()
    answer = final.undecorated(re.split(r"\bis\s", marked or text.rpartition("\n")[2])[-1])
    answer = _CONNECTIVE.sub("", answer)
    if not _PROSE.search(answer) and not _WORD.match(answer):
        return answer
    sentence = marked or final.main_sentences(text)[-1]
    if found := list(_SETS.finditer(sentence)) or list(_SURD.finditer(sentence)):
        is_one = len(found) > 1 and sentence[found[0].end() : found[-1].start()].strip() in ("or", "and")
        return sentence[found[0].start() : found[-1].end()] if is_one else found[0 if marked else -1][0]
    if not _PROSE.search(answer):
        return answer
    return next((number.text for number in readings(text, "", set()) if not number.in_words), None)


def check_latex(attempt: Attempt) -> Verdict:
    return roots.check_roots(attempt, check_expression) or check_expression(attempt)


def check_expression(attempt: Attempt) -> Verdict:
    reference, answer = final.undecorated(str(attempt.reference)), final_expression(attempt.text)
    if not answer:
        return unverified(NO_ANSWER, "The reply holds no expression.")
    if _SPACING.sub("", final.undecorated(answer)) == _SPACING.sub("", reference):
        return passed(answer)
    if _IN_WORDS.search(answer) or _IN_WORDS.search(reference):
        return _check_in_parts(answer, reference)
    if not _MATHS.fullmatch(answer) or not _MATHS.fullmatch(reference) or "\\variable" in answer + reference:
        return unverified(UNSURE, "The answer cannot be read as maths.", answer)
    if ("%" in answer) != ("%" in reference):
        return unverified(UNSURE, "Only one of the answer and the reference is a percentage.", answer)
    try:
        equal = guard.call(compare, _for_parser(answer), _for_parser(reference))
    except guard.GuardError as error:
        return unverified(BEYOND_CHECKER, f"The expressions could not be compared: {error}.", answer)
    if equal is None:
        return unverified(UNSURE, "The answer cannot be read as maths, or equals the reference only roughly.", answer)
    return passed(answer) if equal else mismatch(answer, reference, "wrong expression")


def _check_in_parts(answer: str, reference: str) -> Verdict:
    """Passes conditions joined by words if they are the same ones. The parser would read the words as letters."""
    first, second = (
        {_SPACING.sub("", _for_parser(part)) for part in re.split(r"\b(or|and)\b", each)}
        for each in (answer, reference)
    )
    return passed(answer) if first == second else unverified(UNSURE, "The answer is partly in words.", answer)


def _for_parser(text: str) -> str:
    """The text as LaTeX. math-verify would read 1e5 as a product with Euler's number."""
    if re.search(r"\de", text) and (number := as_numeral(text)):
        return rf"\frac{{{number.value.numerator}}}{{{number.value.denominator}}}"
    for typed, latex in _TYPED.items():
        text = re.sub(typed, latex, text)
    return text


@cache
def prepare() -> None:
    """Runs under the guard. sympy evaluates any string it is handed, so here it is made to refuse any that is code."""
    from sympy.parsing import sympy_parser

    translate = sympy_parser.stringify_expr

    def inert_only(source: str, *arguments: Any) -> Any:
        if not _INERT.fullmatch(source):
            raise ValueError("only a number or a name may be evaluated")
        return translate(source, *arguments)

    sympy_parser.stringify_expr = inert_only
    _parse("x+1")


def _parse(text: str) -> Any:
    from math_verify import LatexExtractionConfig, parse

    found = parse(rf"$\boxed{{{text}}}$", [LatexExtractionConfig()], fallback_mode="no_fallback", parsing_timeout=None)
    return found[0] if found else None


def compare(answer: str, reference: str) -> bool | None:
    """Runs under the guard. None when it cannot be told."""
    from math_verify import verify

    got, wanted = _parse(answer), _parse(reference)
    if got is None or wanted is None:
        return None
    if getattr(got, "is_number", False) and getattr(wanted, "is_number", False) and wanted.is_finite and got != wanted:
        # math-verify rounds to six decimal places, which makes all small numbers equal.
        gap, size = abs((got - wanted).evalf(60)), abs(wanted.evalf(60))
        rounded = "." in answer + reference
        if gap <= size * (1e-13 if rounded else 1e-50):
            return True
        return None if rounded and gap <= size / 200 else False
    return bool(verify(wanted, got, float_rounding=15, timeout_seconds=None, allow_set_relation_comp=True))
