"""The search tree. Visits and failures are counted from the cases, never stored."""

import re
from collections import Counter
from collections.abc import Iterable

from workbench.core.investigation import Node, Steer
from workbench.store import tables
from workbench.store.file import Store


def save(store: Store, changed: Iterable[Node]) -> None:
    """Stores the nodes as the search has them. How the user has steered each is left alone."""
    names = "key", "kind", "label", "state", "anchor", "score", "in_flight"
    tables.upsert(store, "nodes", "key", *({name: getattr(node, name) for name in names} for node in changed))


def nodes(store: Store) -> list[Node]:
    """The nodes with their counts, each after its parent and before that parent's next child."""
    visits: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    for key, verdict, count in store.rows(
        "SELECT node, verdict, count(*) FROM cases WHERE node > '' AND verdict > '' GROUP BY 1, 2"
    ):
        while key:
            visits[key] += count
            failures[key] += count if verdict == "fail" else 0
            key = key.rpartition("/")[0]
    found = [
        Node(**row, visits=visits[row["key"]], failures=failures[row["key"]])
        for row in store.rows("SELECT * FROM nodes")
    ]
    return sorted(found, key=lambda node: re.sub(r"\d+", lambda digits: digits[0].zfill(9), node.key).split("/"))


def latest(store: Store, key: str, count: int) -> list[int]:
    """The places of the last cases answered at a node or beneath it."""
    return store.column(
        """SELECT seq FROM cases INDEXED BY cases_by_node
           WHERE node >= ?1 AND node < ?1 || '0' AND (node = ?1 OR node > ?1 || '/') AND verdict > ''
           ORDER BY seq DESC LIMIT ?2""",
        [key, count],
    )


def steers(store: Store) -> dict[str, Steer]:
    return dict(map(tuple, store.rows("SELECT key, steer FROM nodes WHERE steer IS NOT NULL")))


def steer(store: Store, key: str, value: Steer | None) -> None:
    tables.update(store, "nodes", key, {"steer": value})
