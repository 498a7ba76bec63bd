"""Reads the solutions of an equation, however they are listed."""

import re
from dataclasses import dataclass

from workbench.checks.extract import final

# What is rewritten so that one way of listing remains.
_PLAINER = {
    r"\\(?:text|mathrm|textbf)\{([^{}]*)\}": r" \1 ",
    r"\\q?quad|\\\\": ", ",
    r"\\pm|\+/-|\+-|plus or minus": "±",
    r"\\(?:Rightarrow|implies|to)\b|[⇒→⟹]|=>": " so ",
    r"\\in\b|∈": "=",
    r"\\approx": "≈",
    r"\\(?:left|right|[,;! ()\[\]])|\\(?:begin|end)\{\w+\*?\}|[$&`]|\*\*": " ",
    r"\\(?=[{}])": "",
    r"[−–]": "-",
    r"(?<=\b[a-zA-Z])(?:_\{[\d, ]{1,5}\}|_?\d|[₀-₉](?:,?[₀-₉])?)(?= {0,3}=)": "",
    r"(?m)^ {0,8}(?:[-*•]|\d[.)]) +(?=\S)": "",
}
_BOX = re.compile(r"\\boxed\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_SET = re.compile(r"(?<![\w}^\]])\{((?:[^{}]|\{[^{}]*\})*)\}")
_GLOSS = re.compile(r" \((?=[^()]*\b(?!sqrt|frac)[a-z]{4})[^()]{1,80}\)")
_BREAK = re.compile(r"([,;:]|(?<![\\a-zA-Z])(?!sqrt|pi\b)[A-Za-z][a-z']+\b)")
_LISTS = (",", ";", "or", "and", "also")
_INTRODUCES = ("is", "are", ":", "be", "either", "get", "gives", "equals", "at", "namely")
_SYMBOL = re.compile(r"\\(?:[dt]?frac|sqrt|pi|cdot|times|ln)|sqrt|pi|(?<![a-z])[ie](?![a-z])")
_CONSTANT = re.compile(r"[-+±]? ?[\d(.√π][\d\s.+\-±*/^(){}\[\]√∛π·×]{0,80}")
_UNKNOWN = re.compile(r"[a-zA-Zθλ]")
# A number with no unknown before it is a solution only in a sentence about solutions.
_NAMES_SOLUTIONS = re.compile(
    r"(?:root|solution|zero|value|answer|intercept)e?s?\b|\b(?:other|they|get|[b-z](?<!'.))\b", re.IGNORECASE
)
_REJECTS = re.compile(
    r"\b(?:extraneous|reject\w*|discard\w*|invalid|not|only|must|cannot|fails?|exclud\w+)\b|n't", re.IGNORECASE
)
_SUBSTITUTES = re.compile(r"\W*(?:substitut|plug|(?:for|when|at|if) [a-z] ?=)|.*[✓✔]", re.IGNORECASE)
_MOST_SENTENCES = 40


@dataclass(frozen=True)
class Solutions:
    values: tuple[str, ...] = ()
    unknowns: frozenset[str] = frozenset()
    is_firm: bool = True  # the reply lists them in one place, and takes none back


def in_reference(reference: str) -> Solutions | None:
    """The solutions, if the reference is nothing but several values of one unknown."""
    text = _plainer(reference[:400]).strip(" .")
    parts = _BREAK.split(text)
    if any(joint not in _LISTS for joint in parts[1::2]) or not all(_value(e) for e in parts[::2] if e.strip()):
        return None
    found = _listed(text)
    return found if len(found.values) > 1 and len(found.unknowns) < 2 else None


def in_reply(reply: str) -> Solutions:
    """The solutions that the reply ends with. It may give them together, or one after another."""
    revised = final.second_thought(reply)
    if revised and (found := _last_listed(revised)).values:
        return Solutions(found.values, found.unknowns, found.is_firm and len(found.values) > 1)
    return _last_listed(reply)


def _last_listed(text: str) -> Solutions:
    boxes = _BOX.findall(text)
    if len(boxes) > 1 and len(_listed(_plainer(boxes[-1])).values) == 1:
        groups = map(_BOX.findall, reversed(final.sentences(text)))
        together: list[str] = next((group for group in groups if len(group) > 1), [])
        return _listed(_plainer(", ".join(together if boxes[-1] in together else boxes)))
    marked = _listed(_plainer(final.stated(text) or ""))
    if len(marked.values) > 1:
        return marked
    sentences = final.main_sentences(_plainer(text))[-_MOST_SENTENCES:]
    gathered, is_doubted = Solutions(), False
    for sentence in reversed([each for each in sentences if not _SUBSTITUTES.match(each)] or sentences):
        found = _listed(sentence)
        if found.unknowns and gathered.unknowns and found.unknowns != gathered.unknowns:
            break
        if len(found.values) > 1 and gathered.values:
            # One that is named after the whole list is either picked from it, or only talked about.
            return Solutions(gathered.values, gathered.unknowns, bool(marked.values))
        is_doubted = is_doubted or bool(_REJECTS.search(sentence))
        values = tuple(dict.fromkeys(found.values + gathered.values))
        gathered = Solutions(values, found.unknowns | gathered.unknowns, not is_doubted)
        if len(found.values) > 1:
            break
    return gathered


def _plainer(text: str) -> str:
    text = _BOX.sub(r"\1", text)
    for written, plain in _PLAINER.items():
        text = re.sub(written, plain, text)
    return _SET.sub(r"\1", text)


def _listed(sentence: str) -> Solutions:
    """The values that the sentence gives an unknown, and those that it lists bare."""
    parts = _BREAK.split(_GLOSS.sub("", sentence[:600]))
    values: list[str] = []
    unknowns, is_listing = set(), False
    may_be_bare = bool(_NAMES_SOLUTIONS.search(sentence)) or all(joint in _LISTS for joint in parts[1::2])
    for joint, part in zip([":", *parts[1::2]], parts[::2], strict=True):
        is_listing = (may_be_bare and joint in _INTRODUCES) or (is_listing and joint in _LISTS)
        if not part.strip():
            continue
        value, name = _value(part), part.partition("=")[0].strip()
        is_named = bool(_UNKNOWN.fullmatch(name))
        is_listing = bool(value) and (is_named or is_listing)
        if value and is_listing:
            values += [value.replace("±", sign).lstrip("+ ") for sign in "+-"] if "±" in value else [value]
            unknowns.update([name] if is_named else [])
    return Solutions(tuple(dict.fromkeys(values)), frozenset(unknowns))


def _value(part: str) -> str | None:
    """The constant that the part is, or that it works out for an unknown."""
    name, *worked = (side.strip() for side in part.strip(" .!").replace("≈", "≈=").split("="))
    if worked and not _UNKNOWN.fullmatch(name.rstrip("≈ ")):
        return None
    exact = next((side for side in worked if side.endswith("≈")), worked[-1] if worked else name).rstrip("≈ ")
    return exact if _CONSTANT.fullmatch(_SYMBOL.sub("1", exact)) else None
