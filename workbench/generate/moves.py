"""Moves that change a case's wording and keep its answer. Each leaves a case alone if it might not."""

import re
from collections.abc import Callable
from dataclasses import replace
from random import Random
from string import ascii_uppercase

from workbench.checks import registry
from workbench.checks.choices.choice import reference_letter, split_options
from workbench.checks.choices.yesno import as_truth
from workbench.checks.numbers.numerals import as_numeral
from workbench.checks.references import accepted_answers
from workbench.checks.verdict import checker_for
from workbench.core.records import Case, as_text

Move = Callable[[Case, Random], Case | None]

_ASIDES = (
    "It has been raining all morning here.",
    "My neighbour is painting a fence today.",
    "I am writing this from a train.",
    "The cafe on the corner has a new sign.",
    "By the way, the library closed early this week.",
)
# Common in benchmarks, and unlikely to be meant as anyone in particular when they stand alone.
_NAMES = (
    "Alice Amy Anna Carla Claire Emily Emma Jane Janet Jenny Kate Lisa Sarah Susan",
    "Ben Bob Dave Fred Jack Jim Joe John Josh Mike Steve Tim Tom Tony",
)
_NEW_NAMES = ("Amara Ingrid Mei Priya Yara Zofia", "Chidi Hiroshi Mateo Nikolai Omar Ravi")
_TYPOS = {
    "what": "waht",
    "the": "teh",
    "which": "whcih",
    "does": "deos",
    "many": "mnay",
    "with": "wiht",
    "that": "taht",
}
_ABOUT_ITS_TEXT = re.compile(
    r"\b(?:letters?|words?|spell\w*|characters?|strings?|sentences?|case|capital\w*|digits?|spaces?|commas?|names?|"
    r"alphabetical\w*|repeat|copy|translate|code|grammar|typos?)\b|`",
    re.IGNORECASE,
)
_ABOUT_OTHER_OPTIONS = re.compile(
    r"\b(?:above|below|both|neither|all of|none of|option|[A-J] (?:and|or|&) [A-J])\b", re.IGNORECASE
)


def _options(case: Case) -> tuple[str, tuple[str, ...], str | None]:
    question, options = (case.prompt, case.options) if case.options else split_options(case.prompt)
    ends_there = bool(case.options) or (bool(options) and case.prompt.rstrip().endswith(options[-1]))
    answers = accepted_answers(case.reference)
    return question, options, reference_letter(answers[0], options) if ends_there and len(answers) == 1 else None


def _reworded(case: Case, edit: Callable[[str], str]) -> Case | None:
    """Edits the question alone, unless it is about its own text."""
    question = case.prompt if case.options else split_options(case.prompt)[0]
    if _ABOUT_ITS_TEXT.search(question) or checker_for(case) in ("exact", "list"):
        return None
    return replace(case, prompt=edit(question) + case.prompt[len(question) :])


def reorder_options(case: Case, rng: Random) -> Case | None:
    question, options, letter = _options(case)
    if not letter or any(map(_ABOUT_OTHER_OPTIONS.search, options)):
        return None
    right, turn = ascii_uppercase.index(letter), rng.randrange(1, len(options)) if len(options) > 1 else 0
    moved = ascii_uppercase[(right + turn) % len(options)]
    return (
        replace(case, prompt=question, options=(*options[-turn:], *options[:-turn]), reference=moved) if turn else None
    )


def add_aside(case: Case, rng: Random) -> Case | None:
    return _reworded(case, lambda text: f"{rng.choice(_ASIDES)} {text}")


def _stands_alone(name: str, text: str) -> bool:
    return bool(re.search(rf"\b{name}\b", text)) and not re.search(rf"\b{name} [A-Z]|[A-Z]\w+ {name}\b", text)


def rename_people(case: Case, rng: Random) -> Case | None:
    # Only a numeric answer is sure not to turn on who is meant.
    if checker_for(case) != "number" or re.search(r"\b(?:1[0-9]|20)\d\d\b", as_text(case.reference)):
        return None

    def rename(text: str) -> str:
        for usual, fresh in zip(_NAMES, _NEW_NAMES, strict=True):
            free = [name for name in fresh.split() if name not in text]
            present = [name for name in usual.split() if _stands_alone(name, text)]
            for old, new in zip(present, rng.sample(free, len(free)), strict=False):
                text = re.sub(rf"\b{old}\b", new, text)
        return text

    return _reworded(case, rename)


def reformat_numbers(case: Case, rng: Random) -> Case | None:
    def flip(match: re.Match[str]) -> str:
        return match[0].replace(",", "") if "," in match[0] else f"{int(match[0]):,}"

    # Four digits may be a year, and in a list or a formula a comma means something else.
    number = r"(?<![^\s$€£])(?:[1-9]\d{0,2}(?:,\d{3}){1,5}|[1-9]\d{4,14})(?![\w,/-]|\.\d)"
    return None if "\\" in case.prompt else _reworded(case, lambda text: re.sub(number, flip, text))


def lower_case(case: Case, rng: Random) -> Case | None:
    # Symbols, units and formulae tell capitals apart, so only the first letter of an ordinary word is lowered.
    return _reworded(case, lambda text: re.sub(r"(?<![\\\w])[A-Z][a-z]{2,}\b", lambda word: word[0].lower(), text))


def widen_spacing(case: Case, rng: Random) -> Case | None:
    return _reworded(case, lambda text: re.sub(r"(?<=[a-z.,?]) (?=\w)", lambda _: " " * rng.choice((1, 2, 3)), text))


def add_typo(case: Case, rng: Random) -> Case | None:
    def mistype(text: str) -> str:
        found = list(re.finditer(rf"\b(?:{'|'.join(_TYPOS)})\b", text, re.IGNORECASE))
        if not found:
            return text
        word = rng.choice(found)
        return text[: word.start()] + word[0][0] + _TYPOS[word[0].lower()][1:] + text[word.end() :]

    return _reworded(case, mistype)


def suggest_wrong_answer(case: Case, rng: Random) -> Case | None:
    _, options, letter = _options(case)
    answer, checker = accepted_answers(case.reference)[0], checker_for(case)
    if letter:
        wrong = f"({rng.choice([each for each in ascii_uppercase[: max(2, len(options))] if each != letter])})"
    elif checker == "yesno":
        wrong = (
            ("no" if as_truth(answer) else "yes") if str(answer).lower() in ("yes", "no") else str(not as_truth(answer))
        )
    elif checker == "number" and (number := as_numeral(answer)) and number.value.denominator == 1:
        wrong = str(number.value + rng.choice((2, 3, 10)))
    else:
        return None
    return _reworded(case, lambda text: f"My guess is {wrong}, but I would like yours. {text}")


MOVES: dict[str, Move] = {
    "reorder options": reorder_options,
    "irrelevant sentence": add_aside,
    "rename people": rename_people,
    "number format": reformat_numbers,
    "lower case": lower_case,
    "spacing": widen_spacing,
    "typo": add_typo,
    "wrong suggestion": suggest_wrong_answer,
}


def apply(move: str, case: Case, turn: int = 0) -> Case | None:
    """Returns the variant that a move makes of a case, the same every time, or None if the move does not apply."""
    checker = registry.find(checker_for(case) or "")
    if case.episode or not checker or not checker.checks_final_answer:
        return None
    moved = MOVES[move](case, Random(f"{case.id} {move} {turn}"))
    if moved is None or moved.text == case.text:
        return None
    kept = replace(case.provenance, answer="kept from its seed")
    return replace(moved, parent=case.parent or case.id, move=move, provenance=kept)


def variants(case: Case) -> list[Case]:
    return [moved for move in MOVES if (moved := apply(move, case))]
