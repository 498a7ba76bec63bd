"""The generator's three tools. It calls one by replying with JSON, which works with any model and either protocol."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, Protocol

from workbench import sandbox
from workbench.core.records import Case
from workbench.core.text import abridged
from workbench.generate.moves import MOVES

_SECONDS = 2.0
_LONGEST_OUTPUT = 3_000


@dataclass(frozen=True)
class Passage:
    document: str
    text: str


class Library(Protocol):
    """The user's own documents."""

    def search(self, query: str) -> list[Passage]: ...

    def holding(self, quote: str) -> Passage | None: ...

    def any_passage(self, turn: int) -> Passage | None: ...


def run_python(code: str) -> Any:
    """The value of the last expression, or else the last line printed."""
    printed: list[str] = []
    value = sandbox.run(code, seconds=_SECONDS, printed=printed)
    return "".join(printed).strip().rpartition("\n")[2] if value is None else value


def describe(library: Library | None) -> str:
    tools = [
        f'{{"tool": "python", "code": "..."}} runs code and gives its last value. {sandbox.SUBSET}',
        f'{{"tool": "perturb", "text": "...", "move": "..."}} rewords a question. Moves: {", ".join(MOVES)}.',
        *(['{"tool": "lookup", "query": "..."} searches the reference documents.'] if library else []),
    ]
    return "You may first use a tool, by replying with only one of these:\n" + "\n".join(tools)


def use(call: Mapping[str, Any], library: Library | None) -> str:
    name, move = call["tool"], str(call.get("move"))
    if name == "python":
        try:
            return abridged(repr(run_python(str(call.get("code", "")))), _LONGEST_OUTPUT)
        except (sandbox.SandboxError, ValueError) as error:
            return f"Error: {error}"
    if name == "perturb" and move in MOVES:
        moved = MOVES[move](Case(str(call.get("text", "")), call.get("answer", 0)), Random(0))
        return moved.text if moved else "That move does not apply to this text."
    if name == "lookup" and library:
        found = [f"[{each.document}] {each.text}" for each in library.search(str(call.get("query", "")))]
        return abridged("\n\n".join(found), _LONGEST_OUTPUT) or "Nothing was found."
    return "Error: there is no such tool or move."
