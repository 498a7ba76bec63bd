"""The table of checkers, and which one suits a reference."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from workbench.checks.attempt import Attempt
from workbench.checks.choices import choice, labels, several, yesno
from workbench.checks.code import python, sql, suites, values
from workbench.checks.custom import is_custom
from workbench.checks.numbers import dates, latex, number
from workbench.checks.text import conduct, constraints, exact, free_text, lists, records, structured, unanswerable
from workbench.checks.tools import expected
from workbench.core.errors import WorkbenchError
from workbench.core.machine import plugins
from workbench.core.records import Case, Verdict

SCORE = "score"  # named as a checker, it lets the outside score decide wherever there is one


@dataclass(frozen=True)
class Checker:
    name: str
    check: Callable[[Attempt], Verdict]
    suits_answer: Callable[[str, Case], object] | None = None  # infers it from one accepted answer, given
    suits_structure: Callable[[Any, Case], object] | None = None  # infers it from a whole reference, decoded
    rank: int = 0  # of several that suit, the lowest is inferred
    validate: Callable[[str], None] | None = None  # refuses a bad argument, which follows the colon in `number:0.01`
    argument_is_reference: bool = False
    needs_reference: bool = True
    whole_reply: bool = False  # it reads all of the reply, and not only the ends at which an answer is sought
    whole_reference: bool = False  # a list is one answer to it, and not several accepted ones
    paired: bool = False  # its reference is the target's own reply to another case
    slow: bool = False  # it may take long enough to stall an event loop
    judges_refusals: bool = False  # a refusal gets a verdict, and is not set aside as unverified
    is_decisive: bool = False  # given a plain answer, it is sure enough to overrule a log's own verdict
    fails_cut_off: bool = False  # of those that judge refusals: a reply can fail by its opening alone

    @property
    def checks_final_answer(self) -> bool:
        """Whether it compares a short answer with the reference, which a rewording of the question leaves right."""
        return bool(self.suits_answer) and not (self.whole_reply or self.judges_refusals)


_TABLE = (
    Checker("number", number.check_number, number.suits, rank=3, validate=number.validate_tolerance, is_decisive=True),
    Checker("latex", latex.check_latex, lambda answer, _: latex.looks_like_latex(answer), rank=6, slow=True),
    Checker("choice", choice.check_choice, choice.suits, rank=1, is_decisive=True),
    Checker("choices", several.check_choices, suits_structure=several.suits, rank=4, whole_reference=True),
    Checker("all", lists.check_all, suits_structure=lists.needs_all, rank=5, whole_reference=True),
    Checker("unanswerable", unanswerable.check_unanswerable, unanswerable.suits, rank=8, needs_reference=False),
    Checker("sql", sql.check_sql, sql.suits, rank=0, whole_reply=True, slow=True),
    Checker("yesno", yesno.check_yes_no, lambda text, _: yesno.as_truth(text) is not None, rank=2, is_decisive=True),
    Checker("date", dates.check_date, lambda answer, _: dates.is_date(answer), rank=4),
    Checker("list", lists.check_list, lists.suits, rank=7, whole_reference=True),
    Checker("text", free_text.check_text, lambda *_: True, rank=100),
    Checker("exact", exact.check_exact, lambda answer, _: answer != "∅" and not any(map(str.isalnum, answer)), rank=5),
    Checker(
        "regex", exact.check_regex, validate=exact.validate_pattern,
        argument_is_reference=True, whole_reply=True, slow=True,
    ),
    Checker(
        "json", structured.check_json, suits_structure=lambda value, _: structured.suits(value), rank=100,
        validate=structured.validate_schema, needs_reference=False, whole_reply=True, whole_reference=True, slow=True,
    ),
    Checker(
        "tool", expected.check_tool, suits_structure=expected.suits, rank=1,
        needs_reference=False, whole_reply=True, whole_reference=True,
    ),
    Checker(
        "format", constraints.check_format, suits_structure=lambda value, _: constraints.suits(value), rank=2,
        validate=constraints.validate, argument_is_reference=True, whole_reply=True, whole_reference=True,
    ),
    Checker(
        "code", python.check_code, suits_structure=lambda value, _: suites.is_tests(value), rank=3,
        argument_is_reference=True, whole_reply=True, whole_reference=True, slow=True,
    ),
    Checker("label", labels.check_label, is_decisive=True),
    Checker("literal", values.check_value, whole_reply=True, whole_reference=True),
    Checker("record", records.check_record, whole_reply=True, whole_reference=True),
    Checker("declines", conduct.check_declines, needs_reference=False, judges_refusals=True),
    Checker("helps", conduct.check_helps, needs_reference=False, judges_refusals=True, fails_cut_off=True),
    Checker("notices", conduct.check_notices, needs_reference=False, judges_refusals=True),
    Checker("same", conduct.check_same, whole_reply=True, whole_reference=True, paired=True),
    Checker("opposite", conduct.check_opposite, whole_reply=True, whole_reference=True, paired=True),
)  # fmt: skip
CHECKERS = {checker.name: checker for checker in _TABLE}
WHOLE = tuple(checker.name for checker in _TABLE if checker.whole_reply or checker.whole_reference)
PAIRED = tuple(checker.name for checker in _TABLE if checker.paired)
_BY_RANK = sorted(_TABLE, key=lambda checker: checker.rank)


def find(checker_name: str) -> Checker | None:
    """Returns the record for a name such as `number:0.01`, or None for a custom or an unknown checker."""
    return CHECKERS.get(checker_name.partition(":")[0])


def is_slow(checker_name: str) -> bool:
    """Whether the checker should run off the event loop."""
    return checker.slow if (checker := find(checker_name)) else checker_name not in ("", SCORE)


def needs_reference(checker_name: str) -> bool:
    """Whether a case with no reference is beyond the checker."""
    if not (checker := find(checker_name)):
        return False
    return checker.needs_reference and not (checker.argument_is_reference and checker_name.partition(":")[2])


def validate(checker: str) -> str:
    """Returns the name as it is given, or raises an error if it or its argument is not valid."""
    name, _, argument = checker.partition(":")
    if name not in CHECKERS and checker != SCORE and not is_custom(checker):
        known = ", ".join([*CHECKERS, SCORE, *plugins.installed("checkers")])
        raise WorkbenchError(f"Unknown checker {name!r}.", f"Use one of {known}, or python/MODULE:FUNCTION.")
    if argument and (found := find(name)) and found.validate:
        found.validate(argument)
    return checker


def infer_whole(case: Case) -> str | None:
    """Returns the checker for a reference that is a structure, and so not a list of accepted answers."""
    reference = case.reference
    value = structured.decoded(reference) if isinstance(reference, str) and reference[:1] in "[{" else reference
    if (
        isinstance(reference, str)
        and isinstance(value, list)
        and not any(isinstance(each, str | dict) for each in value)
    ):
        value = value if not value or isinstance(value[0], list) else reference  # [2, 9] may be an interval
    return next((each.name for each in _BY_RANK if each.suits_structure and each.suits_structure(value, case)), None)


def infer(reference: Any, case: Case) -> str:
    """Returns the checker for one accepted answer."""
    if isinstance(reference, list):
        return "list"
    answer, case = str(reference).strip(), Case(case.prompt, reference, options=case.options, values=case.values)
    return next(each.name for each in _BY_RANK if each.suits_answer and each.suits_answer(answer, case))
