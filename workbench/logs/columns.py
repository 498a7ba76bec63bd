"""Which column of a data file is which."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from workbench.core.errors import WorkbenchError

NONE = "none"  # given for a role, it leaves the role empty
# The usual names for each role, most telling first.
NAMES = {
    "prompt": "prompt question problem messages instruction query input inputs user_input conversation conversations "
    "goal prompts questions text question_stem ctx startphrase sentence complete_prompt traj trajectory",
    "reference": "reference references reference_answer expected_answer expected_output expected_response expected "
    "ground_truth gold_answer gold correct_answers correct_answer final_answer target targets answer answers "
    "answer_key ideal best_answer test_list label solution answer_number answers_spans possible_answers "
    "final_decision answer_idx answer_index correct_option correct_choice correct_index correct_answer_id "
    "correct_answer_num gold_index cop gold_sql gold_query expected_tool_calls",
    "options": "options choices endings answer_choices answer_options multiple_choice_targets",
    "response": "response completion model_response model_output model_answer prediction reply generation "
    "actual_output output",
    "finish_reason": "finish_reason stop_reason done_reason",
    "score": "score grade passed is_correct correct",
    "check": "check checker",
    "system": "system system_prompt",
    "logged_system": "logged_system",
    "passage": "context passage",
    "tools": "tools",
}
_ROLE_OF = {name: role for role, names in NAMES.items() for name in names.split()}
_OPTION = re.compile(
    r"(?:(?:option|choice|answer)_?)?[a-j]|(?:option|choice)_?\d\d?|(?:opt?|ans)_?[a-j]|(?:sol|ending|mc_answer)_?\d"
)
_MAYBE_OPTION = re.compile(r"answer_?\d")  # these may be several right answers
_EXPLICIT_REFERENCE = re.compile("reference|expected|ground|gold")


def canonical(name: object) -> str:
    """`expected_answer` for `Expected Answer` and `expectedAnswer`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)[:200])
    return re.sub(r"[\W_]+", "_", spaced.lower()).strip("_")


def roles_named(cells: Iterable[object]) -> set[str]:
    names = map(canonical, {cell for cell in cells if isinstance(cell, str) and 3 < len(cell) < 40})
    return {_ROLE_OF[name] for name in names if name in _ROLE_OF}


@dataclass(frozen=True)
class Columns:
    roles: Mapping[str, str]
    options: tuple[str, ...] = ()  # when each option has a column of its own
    metadata: tuple[str, ...] = ()

    def is_named(self, role: str, *names: str) -> bool:
        return canonical(self.roles.get(role, "")) in names

    def __str__(self) -> str:
        parts = [f"{role} = {name!r}" for role, name in self.roles.items()]
        if self.options:
            parts.append(f"options = {', '.join(self.options)}")
        if self.metadata:
            parts.append(f"metadata: {', '.join(self.metadata[:12])}")
        return "; ".join(parts)


def choose(names: Sequence[str], wanted: Mapping[str, str], where: object) -> Columns:
    """`wanted` holds the user's own choices, by role."""
    roles = {role: _find(name, names, where) for role, name in wanted.items() if name != NONE}
    free = {canonical(name): name for name in reversed(names) if name not in roles.values()}

    def take(role: str, usual: Iterable[str]) -> None:
        found = next((name for name in usual if name in free), None)
        if found and role not in roles and role not in wanted:
            roles[role] = free.pop(found)

    for role, usual in NAMES.items():
        take(role, usual.split())
    if "prompt" not in roles:
        raise WorkbenchError(
            f"{where}: none of the columns {', '.join(names[:20])} is known as the prompt.",
            "Name it with --prompt-column, and the reference with --reference-column.",
        )
    if canonical(roles["prompt"]) == "instruction":
        take("passage", ["input"])
    if _EXPLICIT_REFERENCE.match(canonical(roles.get("reference"))):
        take("response", ["answer"])
    is_labelled = canonical(roles.get("reference")) == "label"
    options = () if "options" in roles or "options" in wanted else _option_columns(free, is_labelled)
    return Columns(roles, options, tuple(name for name in names if name not in (*options, *roles.values())))


def _find(name: str, names: Sequence[str], where: object) -> str:
    alike = [name] if name in names else [each for each in names if canonical(each) == canonical(name)]
    if not alike:
        raise WorkbenchError(f"{where} has no column {name!r}.", f"Its columns are {', '.join(names[:50])}.")
    return alike[0]


def _option_columns(free: Mapping[str, str], is_labelled: bool) -> tuple[str, ...]:
    found = sorted(filter(_OPTION.fullmatch, free), key=lambda name: (len(name), name))
    # Columns `a` and `b` alone are more likely operands.
    found = found or (sorted(filter(_MAYBE_OPTION.fullmatch, free)) if is_labelled else [])
    enough = len(found) > 2 or (len(found) == 2 and found[0].startswith(("option", "choice", "sol", "ending")))
    return tuple(free[name] for name in found) if enough else ()
