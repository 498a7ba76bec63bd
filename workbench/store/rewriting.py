"""Rewrites all the text that came from users or models, in a copy of a session."""

from collections.abc import Callable, Mapping
from typing import Literal

from workbench.store.file import Store

Kind = Literal["text", "data", "json", "toml"]  # `data` is JSON whose numbers are the user's too
_COLUMNS: dict[str, dict[str, Kind]] = {
    "cases": {"prompt": "text", "reference": "data", '"values"': "data", "extras": "json", "checker": "text"},
    "replies": {"text": "text", "reasoning": "text"},
    "verdicts": {"extracted": "text", "reason": "text"},
    "tags": {"tag": "text"},
    "families": {"toml": "toml", "provenance": "json"},
    "settings": {"value": "json"},
    "variants": {"settings": "json"},
    "runs": {"spec": "json", "summary": "text", "cause": "text", "remedy": "text"},
    "nodes": {"label": "text"},
    "modes": {"rule": "text", "heading": "text", "name": "text", "note": "text"},
    "hypotheses": {"claim": "text", "expectation": "text", "notes": "text", "experiment": "json"},
    "evidence": {"summary": "text"},
    "findings": {"summary": "text", '"table"': "json", "figures": "json"},
    "analyses": {"result": "json"},
    "events": {"text": "text"},
}
# These hold text in pieces or in other forms, where no pattern would find it.
_DROPPED = (
    "UPDATE replies SET tokens = NULL WHERE tokens IS NOT NULL",
    "UPDATE helper_calls SET text = ''",
    "UPDATE analyses SET result = json_set(result, '$.drawings', json('{}')) WHERE kind = 'signs'",
    "DELETE FROM embeddings",
    "DELETE FROM passages",
    "INSERT INTO passages (passages) VALUES ('rebuild')",
)


def rewrite(store: Store, changes: Mapping[Kind, Callable[[str], str]], hidden: str) -> None:
    """Makes the changes. A verdict quotes its reply and reference, so its words become `hidden` if either changes."""
    for kind, change in changes.items():
        store.connection.create_function(f"as_{kind}", 1, change)
    with store.writing():
        store.change(
            """UPDATE verdicts SET reason = ?1, extracted = iif(extracted IS NULL, NULL, ?1) WHERE reply IN (
                   SELECT r.id FROM replies r JOIN cases c ON c.seq = r.case_seq
                   WHERE as_text(r.text) != r.text OR as_text(c.reference) != c.reference)""",
            [hidden],
        )
        for table, columns in _COLUMNS.items():
            for column, kind in columns.items():
                store.change(f"UPDATE OR REPLACE {table} SET {column} = as_{kind}({column}) WHERE {column} > ''")
        for sql in _DROPPED:
            store.change(sql)
