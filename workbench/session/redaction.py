"""Masks private text in what leaves a session."""

import ast
import json
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from workbench.core.episodes import EXPORTED_ID
from workbench.core.errors import WorkbenchError
from workbench.modes.features import FEATURES, identifier
from workbench.sandbox import rules
from workbench.store import rewriting
from workbench.store.file import Store, to_json

MASK = "[redacted]"
_OURS = (EXPORTED_ID, "id", "check", "finish_reason", "verdict", "score")  # these columns hold nothing private
_ID = re.compile(r"[0-9a-f]{16}")
_WORD = re.compile(r"[^\W_]+")
_WORD_OR_ESCAPE = re.compile(r"\\[a-zA-Z]|\(\?[a-z]\)|([^\W_]+)")


class Mask:
    """Masks what its patterns match. It remembers the words that it hid, since titles and rules quote them singly."""

    def __init__(self, patterns: Sequence[re.Pattern[str]]) -> None:
        self._patterns, self._hidden = patterns, set[str]()

    def __call__(self, text: str) -> str:
        # Every pattern sees the original, so that one's mask can neither hide nor split another's match.
        parts, end = [], 0
        for start, stop in sorted(m.span() for each in self._patterns for m in each.finditer(text) if m[0]):
            parts += [text[end:start], MASK] if start >= end else []
            self._hidden.update(_WORD.findall(text[start:stop].casefold()))
            end = max(end, stop)
        return "".join([*parts, text[end:]])

    def _is_hidden(self, word: str) -> bool:
        if not word.isascii():  # a rule may hold any few characters of a script that has no spaces
            return any(word in each for each in self._hidden)
        is_long = len(word) > (2 if word.isdigit() else 1)
        return is_long and not self._hidden.isdisjoint((word, f"{word}s", word.removesuffix("s")))

    def in_pieces(self, text: str) -> str:
        """Masks the words that were hidden so far too, in any letter case."""
        return self(_WORD_OR_ESCAPE.sub(lambda m: MASK if m[1] and self._is_hidden(m[1].casefold()) else m[0], text))

    def in_rule(self, rule: str) -> str:
        """The rule with its texts, numbers and columns masked. It still parses."""
        tree = rules.nodes(rule)
        before = ast.unparse(tree[0])
        for node in tree:
            if isinstance(node, ast.Constant) and (masked := self.in_pieces(str(node.value))) != str(node.value):
                node.value = masked
            elif isinstance(node, ast.Name) and node.id not in (*FEATURES, *rules.FUNCTIONS):
                node.id = node.id if self.in_pieces(node.id) == node.id else identifier(MASK)
        return rule if (after := ast.unparse(tree[0])) == before else after

    def keys(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """The record with its names masked. Those that become alike are numbered."""
        masked: dict[str, Any] = {}
        for name, value in record.items():
            masked[f"{self(name)} {len(masked)}" if self(name) in masked else self(name)] = value
        return masked


def mask_of(patterns: Sequence[str]) -> Mask | None:
    compiled = []
    for pattern in patterns:
        try:
            compiled.append(re.compile(pattern))
        except re.error as error:
            raise WorkbenchError(f"The pattern {pattern!r} is not valid: {error}.", "Correct it.") from None
    return Mask(compiled) if patterns else None


def _masked(value: Any, mask: Callable[[str], str], numbers: bool) -> Any:
    """A JSON value with its strings masked. With `numbers`, a number whose digits match becomes masked text."""
    if isinstance(value, Mapping):
        return {name: _masked(each, mask, numbers) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(each, mask, numbers) for each in value]
    if isinstance(value, str) and value.startswith("data:image/"):
        return MASK  # no pattern can tell what a picture shows
    if isinstance(value, str):
        return value if not numbers and _ID.fullmatch(value) else mask(value)
    return hidden if numbers and type(value) in (int, float) and (hidden := mask(str(value))) != str(value) else value


def masked_row(row: Mapping[str, Any], mask: Mask) -> dict[str, Any]:
    masked = {name: value if name in _OURS else _masked(value, mask, True) for name, value in row.items()}
    masked |= {"metadata": mask.keys(masked["metadata"])} if "metadata" in masked else {}
    if "reason" in row and any(masked.get(name) != row.get(name) for name in ("response", "reference")):
        masked["reason"] = MASK  # it quotes them in part, which a pattern may not recognise
    return masked


def masked_copy(store: Store, mask: Mask) -> Store:
    """A masked copy in memory. Cases keep their ids, so it can still be compared with other sessions."""
    copy = store.in_memory_copy()
    masks: dict[rewriting.Kind, Callable[[str], str]] = {
        "text": mask,
        "data": lambda text: to_json(_masked(json.loads(text), mask, True)),
        "json": lambda text: to_json(_masked(json.loads(text), mask, False)),
        "toml": lambda text: tomli_w.dumps(_masked(tomllib.loads(text), mask, False)),
        "names": lambda text: to_json(mask.keys(json.loads(text))),
        "pieces": mask.in_pieces,
        "json_pieces": lambda text: to_json(_masked(json.loads(text), mask.in_pieces, False)),
        "rule": mask.in_rule,
    }
    rewriting.rewrite(copy, masks, MASK)
    copy.path = Path(mask(store.path.name))
    return copy
