"""Embeddings, cached by content."""

from collections.abc import Mapping, Sequence

from workbench.store import tables
from workbench.store.file import Store, to_json


def cached(store: Store, keys: Sequence[str]) -> dict[str, bytes]:
    rows = store.rows(
        "SELECT key, vector FROM embeddings WHERE key IN (SELECT value FROM json_each(?))", [to_json(keys)]
    )
    return dict(map(tuple, rows))


def every(store: Store) -> dict[str, bytes]:
    return dict(map(tuple, store.rows("SELECT key, vector FROM embeddings")))


def keep(store: Store, vectors: Mapping[str, bytes]) -> None:
    tables.insert_new(store, "embeddings", *({"key": key, "vector": vector} for key, vector in vectors.items()))
