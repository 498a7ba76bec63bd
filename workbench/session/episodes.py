"""Reads an episode for a person: its steps with those that matter marked, and a case made from any of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.checks.tools import calls
from workbench.core.episodes import Step, as_messages, parting
from workbench.core.errors import WorkbenchError
from workbench.core.provenance import GIVEN_BY_THE_USER
from workbench.core.records import Case, Result
from workbench.core.text import counted, one_line
from workbench.modes.describe import marked_steps
from workbench.modes.mode import Mode
from workbench.store import modes
from workbench.store.cases import filters, results
from workbench.store.counts import episodes
from workbench.store.file import Store

SOURCE = "steps"  # of the cases that are made from steps
_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_READ_FOR_TOOLS = 300


@dataclass(frozen=True)
class EpisodeCard:
    result: Result
    steps: Sequence[Step]
    marks: Mapping[int, Sequence[Mode]]  # by a step's place, the modes that it puts the episode in
    trials: Sequence[tuple[str, str]]  # the id and verdict of each trial of its task

    @property
    def title(self) -> str:
        case = self.result.case
        task = next((case.values[name] for name in ("task_id", "task") if name in case.values), case.id[:8])
        place = f", trial {[each for each, _ in self.trials].index(case.id) + 1}" if self.trials[1:] else ""
        return f"task {one_line(str(task), 40)}{place} · {counted(len(self.steps), 'step')}"


def find(store: Store, wanted: str) -> Result:
    """The episode whose id starts like this."""
    found = results.at(store, filters.matching(store, filters.term("id", wanted), limit=2)).values()
    if len(found) != 1 or not (result := next(iter(found))).case.episode:
        raise WorkbenchError(f"No one episode has the id {wanted}.", f"`workbench cases {store.path}` lists the ids.")
    return result


def card(store: Store, result: Result) -> EpisodeCard:
    case, marks = result.case, defaultdict(list)
    holding = modes.holding(store, results.seq_of(store, case.id) or 0)
    for mode in modes.every(store) if holding else ():
        for at in (
            marked_steps.steps(mode.boundary.rule, case) if mode.id in holding and mode.status != "rejected" else ()
        ):
            marks[at].append(mode)
    return EpisodeCard(result, case.episode.steps if case.episode else (), marks, episodes.trials_of(store, case.id))


def where_they_part(pair: Sequence[Result]) -> list[tuple[int, Step]]:
    """For two trials of one task, the number of the step at which each goes its own way, with that step."""
    steps = [result.case.episode.steps for result in pair if result.case.episode]
    if len(steps) != 2 or not pair[0].case.is_same_task(pair[1].case):
        return []
    return [(at + 1, each[at]) for at, each in zip(parting(*steps), steps, strict=True)]


def of_mode(store: Store, mode: Mode) -> list[str]:
    """What the mode's examples show: the steps that put its failure inside, and where a passing trial parts from it."""
    shown = results.get_all(store, mode.description.pair or mode.description.central[:1])
    if not shown or not (episode := shown[0].case.episode):
        return []
    marked = [(at + 1, episode.steps[at]) for at in marked_steps.steps(mode.boundary.rule, shown[0].case)[:4]]
    lines = [f"In {shown[0].case.id[:8]}, step {n}: {one_line(s.action, 100)}  {s.answer}".strip() for n, s in marked]
    if parts := where_they_part(shown):
        (number, failing), (_, passing) = parts
        said = f"{one_line(passing.action, 80)}, and not {one_line(failing.action, 80)}"
        lines.append(f"A passing trial, {shown[1].case.id[:8]}, parts from it at step {number}: {said}")
    return lines


def _tools_seen(store: Store, source: str) -> tuple[dict[str, Any], ...]:
    """Definitions for a log that has none, from the calls that were made."""
    seen: dict[str, dict[str, Any]] = {}
    for result in results.at(
        store, filters.matching(store, filters.term("source", source), limit=_READ_FOR_TOOLS)
    ).values():
        episode = result.case.episode
        for step in (*episode.steps, *(episode.expected or ())) if episode else ():
            given = {name: {"type": _TYPES.get(type(value), "string")} for name, value in step.named.items()}
            seen[step.tool] = seen.get(step.tool, {}) | {
                n: e | ({"items": {}} if e["type"] == "array" else {}) for n, e in given.items()
            }
    return tuple({"name": t, "parameters": {"type": "object", "properties": seen[t]}} for t in sorted(seen) if t)


def case_at(store: Store, of: Case, number: int, expected: str) -> Case:
    """The conversation before this step, with the call that should come next as its reference."""
    steps = of.episode.steps if of.episode else ()
    if not 1 <= number <= len(steps) + 1:
        raise WorkbenchError(f"The episode has no step {number}.", f"It has {counted(len(steps), 'step')}.")
    turns = [message for _, message in as_messages([s for s in steps[: number - 1] if s.kind != "call" or s.outcome])]
    while turns and turns[-1].role == "assistant":
        turns.pop()
    if not turns or turns[-1].role == "system":
        raise WorkbenchError(f"Nothing has been asked before step {number}.", "Choose a later step.")
    tools = of.tools or _tools_seen(store, of.source)
    wanted = calls.in_text(expected, [tool["name"] for tool in tools])
    if expected.strip().lower() != "none" and (not wanted or any(each.positional for each in wanted)):
        raise WorkbenchError(f"{expected!r} is no tool call.", """Write it as get_user(id="u_204"), or as none.""")
    return Case(
        turns[-1].text or "(empty)",
        [{"name": each.name, "arguments": each.arguments} for each in wanted] or "no call",
        "tool",
        context=tuple(turns[:-1]),
        tools=tools,
        source=SOURCE,
        values={"episode": of.id, "step": number, "task_id": of.group},
        provenance=GIVEN_BY_THE_USER,
    )
