"""Weighs a log's own verdict against code's. The log's stands, except where code is sure that it is wrong."""

import re
from dataclasses import replace

from workbench.checks import attempt, registry
from workbench.checks.attempt import failed, passed, unverified
from workbench.checks.extract import final
from workbench.core.records import LOW_SCORE, REFUSED, Case, Reply, Verdict, as_text

NO_REPLY = attempt.CUT_OFF, attempt.UNFINISHED, attempt.EMPTY, attempt.REJECTED, REFUSED  # no score settles these
_BARE = 40  # characters; a reply this short is its own answer
_ENDING = 300  # characters
_SUPPOSES = re.compile(r"\b(?:if you|assum\w+|suppos\w+|hypothetical\w*|for example|would be)\b", re.I)
# A log's grader may allow for these on purpose, with a tolerance, a percentage or a list of aliases.
_ARGUABLE = (
    "near miss",
    "factor of ten",
    "minus dropped",
    "minus added",
    "wrong unit",
    "invalid output",
    "no such option",
)


def stated(reply: Reply, pass_score: float) -> Verdict | None:
    """The verdict that the log gives by a rule, a field or a score."""
    if (logged := reply.logged) and logged.verdict == "unverified":
        reason = f"The rule {logged.by} cannot be computed for this row."
        return unverified(attempt.NO_RULING, reason).by(registry.SCORE) if logged.is_final else None
    if logged and logged.verdict:
        is_pass = logged.verdict == "pass"
        reason = (
            f"The rule {logged.by} is {str(is_pass).lower()}."
            if logged.is_final
            else f"The file's {logged.by} says so."
        )
    elif reply.score is not None:
        is_pass, reason = reply.score >= pass_score, f"The outside score is {reply.score:g}, and {pass_score:g} passes."
    else:
        return None
    return (passed(None, reason) if is_pass else failed(None, LOW_SCORE, reason)).by(registry.SCORE)


def weighed(theirs: Verdict, ours: Verdict, is_sure: bool, may_overrule: bool) -> Verdict:
    """The verdict that stands, where both the log and code have looked at a whole reply."""
    if ours.verdict == theirs.verdict:
        return ours
    if ours.verdict == "unverified" or not is_sure:
        return theirs
    return replace(ours if may_overrule else theirs, disputed=True)


def is_sure(ours: Verdict, case: Case, answer: str) -> bool:
    """Whether code's verdict leaves no room for doubt: the reply plainly gives one answer of a kind that code reads."""
    if ours.verdict == "unverified" or ours.symptom in _ARGUABLE or case.episode:
        return False
    if (checker := registry.find(ours.checker)) and checker.is_decisive:
        return len(answer) <= _BARE or _ends_in_an_answer(answer)
    accepted = case.reference if isinstance(case.reference, list) else [case.reference]
    return ours.verdict == "pass" and final.undecorated(answer) in map(as_text, accepted)


def _ends_in_an_answer(text: str) -> bool:
    ending = text[-_ENDING:]
    return not _SUPPOSES.search(ending) and (stated := final.stated(text)) is not None and stated[-_BARE:] in ending
