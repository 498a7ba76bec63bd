"""The user's documents, and the record of what the generator offered."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from workbench.generate.tools import Passage
from workbench.store import tables
from workbench.store.file import Store

_FOUND = 3
_SHORTEST_QUOTE = 4  # words


@dataclass(frozen=True)
class Documents:
    store: Store

    def put(self, document: str, passages: Iterable[str]) -> None:
        with self.store.writing():
            tables.delete(self.store, "passages", document=document)
            tables.insert_many(self.store, "passages", [{"document": document, "text": text} for text in passages])

    def __len__(self) -> int:
        return int(self.store.value("SELECT count(*) FROM passages"))

    def _matching(self, query: str, limit: int) -> list[Passage]:
        sql = "SELECT document, text FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT ?"
        return [Passage(row["document"], row["text"]) for row in self.store.rows(sql, [query, limit])] if query else []

    def search(self, query: str) -> list[Passage]:
        return self._matching(" OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)[:30]), _FOUND)

    def holding(self, quote: str) -> Passage | None:
        words = re.findall(r"\w+", quote)
        found = self._matching(f'"{" ".join(words[:40])}"', 20) if len(words) >= _SHORTEST_QUOTE else []
        return next((each for each in found if " ".join(quote.split()) in " ".join(each.text.split())), None)

    def any_passage(self, turn: int) -> Passage | None:
        # A large prime stride visits the passages in a scattered order.
        rows = self.store.rows(
            "SELECT document, text FROM passages LIMIT 1 OFFSET ?", [turn * 7919 % max(1, len(self))]
        )
        return Passage(rows[0]["document"], rows[0]["text"]) if rows else None


def record(store: Store, kind: str, parent: str | None, rejection: str | None) -> None:
    tables.insert(store, "proposals", {"kind": kind, "parent": parent, "rejection": rejection})


def tried(store: Store, kind: str) -> list[str | None]:
    """The parent of each proposal of this kind."""
    return store.column("SELECT parent FROM proposals WHERE kind = ?", [kind])
