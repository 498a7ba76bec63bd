"""What a reference stands for: the answers that it accepts, no answer, or only a gap in the data."""

import ast
import contextlib
import math
import re
import warnings
from typing import Any

from workbench.core.records import Case

_LATEX_WORDS = re.compile(r"\$?\\(?:text|textbf|mathrm|mbox)\{( ?[^{} ][^{}]*)\}\$?")
_LIST_AS_TEXT = re.compile(r"\[\s*(?:['\"].*['\"]\s*)?\]", re.DOTALL)
_GAP = re.compile(
    r"(?i:#?n[/.]a\.?|<na>|tb[dac]|to ?do|\[(?:todo|tbd)\]|\((?:blank|none|empty|null)\)"
    r"|not applicable|answers? (?:may|will) vary\.?)|\.\.\.|…|NA|\\N|--+|\?\?+|—"
)
_GAP_OR_VALUE = re.compile(r"(?i:nan|null|none|nil|undefined)|NaT|[-?]|\[\]|\{\}")
_ASKS_FOR_VALUE = re.compile(
    r"\b(?:python|java(?:script)?|typescript|js|sql|json|ruby|lua|lisp|pandas|numpy|ieee|returns?|prints?|evaluates?"
    r"|output|value|float|keyword|operator|symbol|sign|character|how many|how much"
    r"|set|list|array|dict\w*|solve)\b|\w\(.*\)|`",
    re.IGNORECASE,
)


def accepted_answers(reference: Any) -> list[Any]:
    """The answers that a reference accepts, without blanks. A list may be written as text."""
    if isinstance(reference, str) and _LIST_AS_TEXT.fullmatch(reference[:20_000].strip()):
        with contextlib.suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            reference = ast.literal_eval(reference.strip()) or reference
    answers = reference if isinstance(reference, list | tuple) else [reference]
    return [_unwrapped(each) for each in answers if not _is_blank(each)]


def is_placeholder(case: Case) -> bool:
    """Whether the reference only marks a gap, as `n/a` does. `NaN` or `None` is an answer to some questions."""
    answers = case.reference if isinstance(case.reference, list) else [case.reference]
    if len(answers) != 1 or not isinstance(answers[0], str) or case.family or case.check:
        return False
    text, question = answers[0].strip(), case.text[-2000:]
    is_value = _GAP_OR_VALUE.fullmatch(text)
    if not (is_value or _GAP.fullmatch(text)) or re.search(rf"(?<![\w?-]){re.escape(text)}(?![\w-])", question, re.I):
        return False
    return not (is_value and _ASKS_FOR_VALUE.search(question))


def _is_blank(answer: Any) -> bool:
    return answer is None or (isinstance(answer, float) and math.isnan(answer)) or not str(answer).strip()


def _unwrapped(answer: Any) -> Any:
    words = _LATEX_WORDS.fullmatch(answer) if isinstance(answer, str) else None
    return words[1].strip() if words else answer
