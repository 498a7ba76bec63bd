"""Which column of a data file is which."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from workbench.core.errors import WorkbenchError

# The usual names for each role, most telling first.
NAMES = {
    "prompt": "prompt question problem messages instruction query input inputs user_input conversation goal text",
    "reference": (
        "reference references reference_answer expected_answer expected_output expected ground_truth gold_answer gold "
        "correct_answers correct_answer final_answer target targets answer answers answer_key ideal best_answer "
        "test_list label solution"
    ),
    "options": "options choices",
    "response": (
        "response completion model_response model_output model_answer prediction reply generation actual_output output"
    ),
    "finish_reason": "finish_reason stop_reason",
    "score": "score grade passed is_correct correct",
    "check": "check checker",
    "system": "system system_prompt",
    "passage": "context passage",
    "tools": "tools",
}
_OPTION = re.compile(r"(?:(?:option|choice|answer)_?)?([a-j])|(?:option|choice)_?(\d)")


def canonical(name: object) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name)).lower()).strip("_")


def roles_named(cells: Iterable[object]) -> set[str]:
    written = {canonical(cell) for cell in cells if isinstance(cell, str) and len(cell) < 40}
    return {role for role, names in NAMES.items() if written & set(names.split())}


@dataclass(frozen=True)
class Columns:
    roles: Mapping[str, str]
    options: tuple[str, ...] = ()  # when each option has a column of its own
    metadata: tuple[str, ...] = field(default=())

    def __str__(self) -> str:
        chosen = [f"{role} = {name!r}" for role, name in self.roles.items()]
        if self.options:
            chosen.append(f"options = {', '.join(self.options)}")
        return "; ".join(chosen) + (f"; metadata: {', '.join(self.metadata[:12])}" if self.metadata else "")


def choose(names: Sequence[str], wanted: Mapping[str, str], where: object) -> Columns:
    """`wanted` holds the user's own choices, by role. The name `none` leaves a role empty."""
    by_name = {canonical(name): name for name in reversed(names)}
    roles: dict[str, str] = {}
    for role, name in wanted.items():
        if name not in names and canonical(name) not in by_name and name != "none":
            raise WorkbenchError(f"{where} has no column {name!r}.", f"Its columns are {', '.join(names)}.")
        if name != "none":
            roles[role] = name if name in names else by_name[canonical(name)]
    for role, usual in NAMES.items():
        free = [by_name[name] for name in usual.split() if name in by_name and by_name[name] not in roles.values()]
        if free and role not in wanted:
            roles[role] = free[0]
    if "prompt" not in roles:
        raise WorkbenchError(
            f"{where}: none of the columns {', '.join(names[:20])} is known as the prompt.",
            "Name it with --prompt-column, and the reference with --reference-column.",
        )
    rest = [name for name in names if name not in roles.values()]
    if canonical(roles["prompt"]) == "instruction" and by_name.get("input") in rest:
        roles.setdefault("passage", by_name["input"])
    answer = by_name.get("answer")
    if answer in rest and "response" not in roles and "response" not in wanted and _is_explicit(roles.get("reference")):
        roles["response"] = answer
    lettered = [name for name in rest if _OPTION.fullmatch(canonical(name))]
    options = tuple(sorted(lettered, key=canonical)) if len(lettered) > 2 and "options" not in roles else ()
    return Columns(roles, options, tuple(name for name in rest if name not in (*options, *roles.values())))


def _is_explicit(reference: str | None) -> bool:
    """Beside a column such as `ground_truth`, the one called `answer` holds the model's."""
    return bool(re.match("reference|expected|ground|gold", canonical(reference)))
