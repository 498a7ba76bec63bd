"""Checks a word or a name from a closed set: one that the prompt offers, or one that everybody knows."""

import re

from workbench.checks.attempt import UNSURE, Attempt, hedged, mismatch, passed, unverified
from workbench.checks.extract import final
from workbench.checks.extract.phrases import longest_mentions, mentions, normal
from workbench.core.records import Values, Verdict
from workbench.core.text import one_line

_KNOWN = (
    "valid invalid",
    "plausible implausible",
    "positive negative neutral",
    "even odd",
    "entailment contradiction neutral",
    "monday tuesday wednesday thursday friday saturday sunday",
)
DISTRACTOR = re.compile(r"(?:(?:incorrect|wrong)[ _]?(?:answer|option|choice)?|distractor)[ _]?\d", re.IGNORECASE)
_LETTER = re.compile(r"\(?[A-J](?:[).:]|$)")
_BULLET = re.compile(r"^[-*•] (.{1,80})$", re.MULTILINE)
_OFFER = re.compile(r"(?:[:,]|\bas|\bwith|\bfrom)\s([^:?.\n]{1,120}\bor\b[^:?.\n]{1,60})(?:[?.:\n]|$)")
_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)*\b")
_NOT_NAMES = re.compile(
    r"(?:(?:The|An|If|In|On|At|It|He|She|They|We|You|There|Then|This|That|And|But|So|Now|After|Before|Answer"
    r"|Who|Whom|Whose|What|Which|Where|When|How|Is|Are|Does|Do)\b ?)+"
)
_DENIAL = re.compile(r"\b(?:not|never|neither|nor|cannot|(?:is|was|are|does|did|ca)nt)\b")
_PROMPT_READ = 4_000


def check_among(attempt: Attempt) -> Verdict | None:
    """Checks which member the reply picks. None if the reference belongs to no set, or the reply names no member."""
    reference = normal(str(attempt.reference))
    if not (rivals := _distractors(attempt.metadata) or _rivals(attempt.prompt, reference)):
        return None
    members = [reference, *rivals]
    if not (said := _deciding_sentence(attempt.text, members)):
        return _check_stranger(attempt)
    named = longest_mentions(said, members)
    if not mentions(asked := normal(attempt.prompt), reference):
        # In "two days after Monday is Wednesday", Monday is only repeated.
        named = [member for member in named if not mentions(asked, member)] or named
    if len(rivals) == len(named) == 1 and mentions(said, f"not {named[0]}"):
        named = [member for member in members if member not in named]
    elif _DENIAL.search(said) and said not in members:
        return unverified(UNSURE, "The reply does not plainly pick one.", one_line(said, 200))
    if reference not in named:
        return mismatch(named[0], attempt.reference, "wrong option")
    return passed(reference) if len(named) == 1 else hedged(named)


def _check_stranger(attempt: Attempt) -> Verdict | None:
    """Abstains on a letter that picks among options whose order the file does not give."""
    if _distractors(attempt.metadata) and _LETTER.match(answer := final.short_answer(attempt.text)):
        return unverified(UNSURE, "The reply picks a letter, and the order of the options is not known.", answer)
    return None


def _distractors(metadata: Values) -> list[str]:
    return [normal(str(value)) for name, value in metadata.items() if DISTRACTOR.fullmatch(name)]


def _deciding_sentence(text: str, members: list[str]) -> str:
    """The marked answer, or a member that opens the reply on its own, or else the last sentence to name one."""
    sentences = final.sentences(final.stated(text) or "")[:1] or final.main_sentences(
        final.second_thought(text) or text
    )
    naming = [said for said in map(normal, sentences) if longest_mentions(said, members)] or [""]
    return naming[0] if naming[0] in members else naming[-1]


def _rivals(prompt: str, reference: str) -> list[str]:
    """The other members of the set that a normal reference belongs to, if it belongs to one."""
    prompt = prompt[-_PROMPT_READ:]
    offered = (re.split(r",\s|\bor\b", offer) for offer in _OFFER.findall(prompt))
    sets = _BULLET.findall(prompt), *offered, *map(str.split, _KNOWN), _names(prompt, reference)
    for members in sets:
        choices = dict.fromkeys(filter(None, map(normal, members)))
        if reference in choices and len(choices) > 1:
            return [choice for choice in choices if choice != reference]
    return []


def _names(prompt: str, reference: str) -> list[str]:
    """The names in a puzzle, less those in its question, which a right answer may repeat."""
    names = [_NOT_NAMES.sub("", name, count=1) for name in _NAME.findall(prompt)]
    question = normal(" ".join(sentence for sentence in final.sentences(prompt) if sentence.endswith("?")))
    # A reference that the question itself holds, as in much trivia, is no sign of a puzzle.
    return [] if mentions(question, reference) else [name for name in names if not mentions(question, normal(name))]
