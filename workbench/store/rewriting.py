"""Rewrites all the text that came from users or models, in a copy of a session."""

from collections.abc import Callable, Mapping
from typing import Literal

from workbench.core.errors import WorkbenchError
from workbench.store import settings
from workbench.store.file import Store

# `data` is JSON whose numbers are the user's too, and `names` an object whose keys are. `pieces` quote single words.
Kind = Literal["text", "data", "json", "toml", "names", "pieces", "json_pieces", "rule"]
_COLUMNS: dict[str, dict[str, Kind]] = {
    "cases": {
        "prompt": "text",
        "reference": "data",
        '"values"': "data",
        "extras": "json",
        "checker": "text",
        "source": "text",
        "family": "text",
        "node": "text",
    },
    "episodes": {"steps": "json"},
    "replies": {"text": "text", "reasoning": "text", "sent": "json", "tool_calls": "json", "logged": "json"},
    "verdicts": {"extracted": "text", "reason": "text"},
    "readings": {"source": "text", "mapping": "json", "grading": "json", "doubts": "json_pieces"},
    "tags": {"tag": "text"},
    "families": {"name": "text", "toml": "toml", "provenance": "json"},
    "settings": {"value": "json"},
    "variants": {"settings": "json"},
    "runs": {"spec": "json", "summary": "pieces", "cause": "text", "remedy": "text"},
    "nodes": {"key": "text", "label": "pieces"},
    "modes": {
        "source": "text",
        "family": "text",
        "rule": "rule",
        "heading": "pieces",
        "name": "text",
        "note": "text",
        "why": "text",
        "withdrawn": "text",
        "error": "json_pieces",
        "confusions": "json_pieces",
    },
    "hypotheses": {"claim": "text", "expectation": "text", "notes": "text", "experiment": "json"},
    "remedies": {"words": "pieces", "change": "json_pieces", "summary": "pieces", "figures": "json_pieces"},
    "evidence": {"summary": "pieces"},
    "findings": {"summary": "text", '"table"': "json", "figures": "json"},
    "analyses": {"subject": "text", "result": "json"},
    "events": {"text": "pieces"},
}
_SOME_ROWS = (
    'UPDATE cases SET "values" = as_names("values") WHERE family IS NULL',
    "UPDATE settings SET value = as_names(value) WHERE name IN ('modes', 'questions')",
    "UPDATE settings SET value = json_set(value, '$.features', json('{}')) WHERE name = 'run'",
    "UPDATE readings SET grading = json_remove(grading, '$.task', '$.tasks')",
    "UPDATE analyses SET result = as_names(result) WHERE kind = 'set aside'",
)
_QUOTING = "UPDATE analyses SET result = as_json_pieces(result) WHERE kind IN ('subject', 'confusions')"
# These hold text in pieces or in other forms, where no pattern would find it.
_DROPPED = (
    "UPDATE replies SET tokens = NULL WHERE tokens IS NOT NULL",
    "UPDATE helper_calls SET text = ''",
    "UPDATE analyses SET result = json_set(result, '$.drawings', json('{}')) WHERE kind = 'signs'",
    "UPDATE replies SET logged = json_set(logged, '$.answer', NULL) WHERE logged IS NOT NULL",
    "DELETE FROM settings WHERE name = 'sources'",
    "INSERT OR REPLACE INTO settings VALUES ('redacted', 'true')",
    "DELETE FROM embeddings",
    "DELETE FROM passages",
    "INSERT INTO passages (passages) VALUES ('rebuild')",
)


def require_unredacted(store: Store) -> None:
    """Masked cases ask something else, and masked replies would get other verdicts."""
    if settings.get(store, "redacted"):
        raise WorkbenchError(f"{store.path} is redacted, so its cases cannot be asked or checked.", "Use the original.")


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
        for sql in _SOME_ROWS:
            store.change(sql)
        for table, columns in _COLUMNS.items():
            for column, kind in columns.items():
                store.change(f"UPDATE OR REPLACE {table} SET {column} = as_{kind}({column}) WHERE {column} > ''")
        for sql in (_QUOTING, *_DROPPED):
            store.change(sql)
