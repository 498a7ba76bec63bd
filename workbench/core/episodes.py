"""One recorded run of an agent, as steps."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from workbench.core.messages import Message, ToolCall
from workbench.core.text import abridged, one_line, storable

EXPORTED_ID = "workbench_id"  # the column by which an exported episode keeps its id
StepKind = Literal["system", "user", "agent", "call", "result"]  # a `result` stands alone only if it has no call


class Step(NamedTuple):
    """A message, or a tool call with its result."""

    kind: StepKind
    text: str  # what was said, or the call's result
    tool: str = ""
    arguments: str = ""  # JSON with sorted keys, unless the agent wrote something else
    outcome: Literal["", "ok", "error"] = ""  # empty for a call that got no result
    call_id: str = ""

    @property
    def named(self) -> dict[str, Any]:
        """The arguments by name."""
        return ToolCall("", self.tool, self.arguments).named

    @property
    def action(self) -> str:
        """The call as Python would write it, or else what was said."""
        if self.kind != "call":
            return self.text
        listed = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.named.items())
        return f"{self.tool}({listed or self.arguments.replace('{}', '')})"

    @property
    def answer(self) -> str:
        """What became of a call, in a few words."""
        if self.kind != "call":
            return ""
        size = f"{len(self.text):,} B" if len(self.text) < 1_000 else f"{len(self.text) / 1_000:,.1f} KB"
        said = one_line(self.text, 60)
        error = said if said.lower().startswith("error") else f"error: {said}"
        return {"": "no result", "ok": f"ok, {size}", "error": error}[self.outcome]


@dataclass(frozen=True)
class Episode:
    """It is held as the JSON that a session stores, and parsed when its steps are wanted."""

    stored: str

    @classmethod
    def of(cls, steps: Sequence[Step], expected: Sequence[Step] | None = None) -> Episode:
        return cls(storable(json.dumps({"steps": steps, "expected": expected}, ensure_ascii=False)))

    @property
    def steps(self) -> Sequence[Step]:
        return _parsed(self.stored)[0] or ()

    @property
    def expected(self) -> Sequence[Step] | None:
        """The calls that the log says should have been made, if it says."""
        return _parsed(self.stored)[1]

    def transcript(self, each: int) -> str:
        """Every step as text, each cut to about this many characters."""
        return "\n\n".join(
            f"[{number}. {step.kind}] {abridged(step.action, each)}"
            + (f"\n[{step.outcome or 'no result'}] {abridged(step.text, each)}" if step.kind == "call" else "")
            for number, step in enumerate(self.steps, start=1)
        )


@lru_cache(maxsize=16)
def _parsed(stored: str) -> list[list[Step] | None]:
    return [listed and [Step(*each) for each in listed] for listed in json.loads(stored).values()]


def as_messages(steps: Sequence[Step]) -> Iterator[tuple[Step, Message]]:
    """The conversation that the steps make, each turn with the step that it comes from."""
    for number, step in enumerate(steps, start=1):
        call_id = step.call_id or f"call_{number}"
        if step.kind == "call":
            call = ToolCall(call_id, step.tool, step.arguments)
            yield step, Message("assistant", json.dumps([call.dump()], ensure_ascii=False), (call,))
        if step.kind == "result" or step.outcome:
            yield step, Message("tool", step.text, tool_call_id=call_id)
        elif step.kind != "call":
            yield step, Message("assistant" if step.kind == "agent" else step.kind, step.text)


def parting(first: Sequence[Step], second: Sequence[Step]) -> tuple[int, int]:
    """The place in each of two trials of the first call that they do not share, or else of its last step."""
    calls = [[at for at, step in enumerate(steps) if step.kind == "call"] for steps in (first, second)]
    pairs = zip(*calls, strict=False)
    shared = next((n for n, (a, b) in enumerate(pairs) if first[a][2:4] != second[b][2:4]), min(map(len, calls)))
    a, b = ([*places, len(steps) - 1][shared] for places, steps in zip(calls, (first, second), strict=True))
    return a, b
