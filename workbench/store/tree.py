"""The search tree. Visits and failures are counted from the cases, never stored."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple

from workbench.core.investigation import Node, Steer
from workbench.store.file import Store


def save(store: Store, changed: Iterable[Node]) -> None:
    with store.writing():
        for node in changed:
            store.change(
                """INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?, NULL) ON CONFLICT (key) DO UPDATE
                   SET (label, state, anchor, score, in_flight) =
                       (excluded.label, excluded.state, excluded.anchor, excluded.score, excluded.in_flight)""",
                astuple(node)[:7],
            )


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
    store.change("UPDATE nodes SET steer = ? WHERE key = ?", [value, key])
