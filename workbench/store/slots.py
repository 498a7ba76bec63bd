"""The two kinds of place in which a session keeps a typed value whole, as JSON. `kept.py` lists the places."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, is_dataclass
from typing import Any, Generic, Literal, TypeVar

from workbench.store import tables
from workbench.store.file import Store, to_json

T = TypeVar("T")
# How redaction treats a text:
# - `text`: masks each match. `json` and `toml` do so in the strings inside, and `rule` so that it still parses.
# - `data`: as `json`, and its keys and numbers too. `names`: only an object's own keys.
# - `pieces` and `json_pieces`: also masks each single word of anything that has been masked so far.
Masking = Literal["text", "data", "json", "toml", "names", "pieces", "json_pieces", "rule"]


@dataclass(frozen=True)
class Privacy:
    """What redaction does to a value, besides masking every string in it."""

    also: Masking | None = None
    within: str = ""  # the one field that `also` is for; by default, the whole value
    emptied: str = ""  # a field that is replaced by `{}`, since no pattern could find the text in it
    is_dropped: bool = False


def _as_json(value: Any) -> str:
    return to_json(asdict(value) if is_dataclass(value) and not isinstance(value, type) else value)


@dataclass(frozen=True)
class Setting(Generic[T]):
    """One value for the whole session."""

    name: str
    load: Callable[[Any], T]  # from JSON
    privacy: Privacy = field(default_factory=Privacy)
    blank: str = "null"  # the JSON that stands for it until it is set

    def get(self, store: Store) -> T:
        return self.load(
            json.loads(store.value("SELECT value FROM settings WHERE name = ?", [self.name]) or self.blank)
        )

    def put(self, store: Store, value: T) -> None:
        tables.put(store, "settings", {"name": self.name, "value": _as_json(value)})


@dataclass(frozen=True)
class Analysis(Generic[T]):
    """A value for each subject, such as a data set. One that is about the whole session has no subject."""

    kind: str
    load: Callable[[Any], T]  # from JSON
    privacy: Privacy = field(default_factory=Privacy)

    def get(self, store: Store, subject: str = "") -> T | None:
        stored = store.value("SELECT result FROM analyses WHERE kind = ? AND subject = ?", [self.kind, subject])
        return self.load(json.loads(stored)) if stored else None

    def every(self, store: Store) -> dict[str, T]:
        """The values by subject."""
        rows = store.rows("SELECT subject, result FROM analyses WHERE kind = ? ORDER BY subject", [self.kind])
        return {subject: self.load(json.loads(result)) for subject, result in rows}

    def put(self, store: Store, value: T, subject: str = "") -> None:
        tables.put(store, "analyses", {"kind": self.kind, "subject": subject, "result": _as_json(value)})

    def drop(self, store: Store, subject: str) -> None:
        tables.delete(store, "analyses", kind=self.kind, subject=subject)
