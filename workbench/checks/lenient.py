"""A second, more lenient look at a reply, which tells whether its grader or the model is at fault."""

from dataclasses import replace

from workbench.checks import by_code, references, registry
from workbench.checks.attempt import AS_USUAL
from workbench.checks.custom import is_custom
from workbench.checks.extract import final
from workbench.core.records import Result

# These ask for the very text, or the file gave the verdict and code may never have been heard.
_STRICT = registry.SCORE, "exact", "regex"
_SHORT, _READ = 2, 4_000  # sentences, and characters


def passes(result: Result) -> bool:
    """Whether the reply gives the reference's answer, whatever its case, wording or the text around it."""
    case, checker = replace(result.case, check=None), result.checked.checker.partition(":")[0]
    if not (result.has_reply and references.accepted_answers(case.reference)) or result.label:
        return False
    if checker not in _STRICT and not is_custom(checker):
        return result.verdict == "pass"
    if registry.is_slow(by_form := by_code.checker_for(case) or ""):
        return False
    text = _conclusion(result.reply.text) if by_form == "text" else result.reply.text
    answer = result.reply.logged and result.reply.logged.answer
    said = (replace(result.reply, text=each) for each in (text, answer) if each)
    return any(by_code.verdict(replace(case, episode=None), each, AS_USUAL).verdict == "pass" for each in said)


def _conclusion(text: str) -> str:
    """A short reply, or the end of a long one. To name the reference along the way is no ground to doubt a grader."""
    told = final.sentences(text[-_READ:])
    return told[-1] if len(told) > _SHORT and not final.stated(text[-_READ:]) else text
