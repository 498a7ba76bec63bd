"""Turns the rows of a table into episodes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from workbench.core.episodes import EXPORTED_ID, Episode, Step
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Message, ToolCall
from workbench.core.records import Case, Reply, as_text, digest
from workbench.core.text import storable
from workbench.logs import cells, chat, limits
from workbench.logs.columns import Columns, canonical
from workbench.logs.episodes import anthropic, openai
from workbench.logs.episodes.transcript import Transcript, written
from workbench.logs.formats.reader import EPISODE, OF_ITS_TRIAL, Row, Table
from workbench.logs.rows import RowReader

_SCORES = "reward", "success", "resolved", "solved"
_EXPECTED = "expected_actions", "expected_calls", "gold_actions"
_SHORTER = "Shorten or remove it."


def _messages(value: Any) -> list[Mapping[str, Any]]:
    listed = cells.structure(value)
    listed = listed.get("messages") if isinstance(listed, dict) else listed
    if not isinstance(listed, list) or not all(isinstance(each, Mapping) for each in listed):
        return []
    return listed if any(each.keys() & {"role", "from", "content"} for each in listed) else []


def steps_of(messages: Sequence[Mapping[str, Any]], odd: Counter[str]) -> list[Step]:
    transcript = Transcript(odd)
    try:
        for message in messages:
            (anthropic if anthropic.has_tools(message) else openai).add(transcript, message)
    except RecursionError:
        raise WorkbenchError("a call or a result is nested too deeply.", _SHORTER) from None
    return transcript.finished()


def _uses_tools(value: Any) -> bool:
    return any(step.kind == "call" and step.outcome for step in steps_of(_messages(value), Counter()))


def column_of(table: Table, chosen: Columns, wanted: bool | None) -> str | None:
    """The column that holds the episodes, if the rows are episodes. `wanted` is the user's word on that."""
    reference, wanted = chosen.roles.get("reference", ""), table.are_episodes or None if wanted is None else wanted
    is_checked = any(cells.tidy(value) not in (None, []) for value in table.column(reference))
    if wanted is False or (is_checked and not wanted and EPISODE not in table.names):
        return None
    names = [EPISODE] if EPISODE in table.names else [chosen.roles["prompt"], *chosen.metadata]
    found = next((name for name in names if any(map(_uses_tools, table.column(name)))), None)
    if wanted and not found and not (found := next((n for n in names if any(map(_messages, table.column(n)))), None)):
        raise WorkbenchError("--episodes needs a column of chat messages.", "Name it with --prompt-column.")
    return found


def with_score(chosen: Columns, named: Mapping[str, str]) -> Columns:
    """The columns, with an agent's reward as the score if they have none."""
    found = [name for usual in _SCORES for name in chosen.metadata if canonical(name) == usual]
    if "score" in chosen.roles or "score" in named or not found:
        return chosen
    metadata = tuple(name for name in chosen.metadata if name != found[0])
    return replace(chosen, roles={**chosen.roles, "score": found[0]}, metadata=metadata)


class EpisodeReader:
    """Gives each row the id that it would have as a chat, unless an earlier row has taken that."""

    def __init__(self, source: str, table: Table, chosen: Columns, column: str, first_option: str | None) -> None:
        self._source, self._column, self._roles = source, column, chosen.roles
        self._expected = next((name for name in chosen.metadata if canonical(name) in _EXPECTED), "")
        taken = column, self._expected, EXPORTED_ID, OF_ITS_TRIAL
        metadata = tuple(name for name in chosen.metadata if name not in taken)
        self._as_chat = RowReader(source, table, replace(chosen, metadata=metadata), first_option)
        self._odd, self._taken = Counter[str](), Counter[str]()

    @property
    def note(self) -> str:
        odd = ", ".join(f"{name} ({count:,})" for name, count in self._odd.items() if count)
        return f"Each is an episode. {f'Loaded as they are: {odd}. ' if odd else ''}"

    def is_filler(self, row: Row) -> bool:
        return self._as_chat.is_filler(row)

    def read(self, row: Row) -> tuple[Case, Reply]:
        given = {role: cells.tidy(row.get(name)) for role, name in self._roles.items()}
        try:
            chatted, reply = self._as_chat.read(row)
        except WorkbenchError:
            chatted, reply = Case("", source=self._source, values=self._as_chat.metadata(row)), None
        steps = self._steps(row, given, reply.text if reply and "response" in given else "")
        episode = Episode.of(steps, self._expected_calls(row))
        if len(steps) > limits.MOST_STEPS or len(episode.stored) > limits.LARGEST_EPISODE:
            raise limits.too_long_an_episode()
        exported = re.fullmatch("[0-9a-f]{16}", str(row.get(EXPORTED_ID)))
        first = exported[0] if exported else chatted.id if chatted.prompt else digest(episode.stored)
        self._taken[first] += 1
        case = replace(
            chatted,
            prompt=storable(next((step.text for step in steps if step.kind == "user"), "(no request)")),
            context=tuple(Message("system", storable(s.text)) for s in takewhile(lambda s: s.kind == "system", steps)),
            tools=chat.tools(given.get("tools")),
            values={**chatted.values, **row.get(OF_ITS_TRIAL, {})},
            provenance={},
            episode=episode,
            pinned_id=first if self._taken[first] == 1 else digest(first, self._taken[first]),
        )
        said = next((step.text for step in reversed(steps) if step.kind == "agent"), "")
        return case, Reply(storable(said), score=cells.score(given.get("score")))

    def _steps(self, row: Row, given: Row, response: str) -> list[Step]:
        """The row's messages, after its system prompt and before its response if those are apart."""
        if not (steps := steps_of(_messages(row.get(self._column)), self._odd)):
            raise WorkbenchError(f"{self._column!r} holds no messages.", "Correct or remove the row.")
        if given.get("system") and steps[0].kind != "system":
            steps.insert(0, Step("system", chat.content_text(given["system"])))
        if response.strip() and steps[-1].kind != "agent" and self._column != EPISODE:
            steps.append(Step("agent", response.strip()))
        return steps

    def _expected_calls(self, row: Row) -> list[Step] | None:
        if not isinstance(listed := cells.structure(row.get(self._expected)), list):
            return None
        calls = (
            ToolCall.load(each) if isinstance(each, Mapping) else ToolCall("", as_text(each), "?") for each in listed
        )
        return [Step("call", "", call.name, written(call.arguments) or "") for call in calls]
