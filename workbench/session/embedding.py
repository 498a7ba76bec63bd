"""Sentence vectors for a session's texts. Each text is embedded once."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from workbench.core.records import digest
from workbench.models.encoder import Encoder
from workbench.modes.topics import Vectors
from workbench.store import settings, vectors
from workbench.store.file import Store

_BATCH = 1_000


def embed(store: Store, texts: Sequence[str]) -> Vectors:
    encoder = Encoder(settings.running(store).encoder)
    keys = [digest(encoder.name, text) for text in texts]
    held = vectors.cached(store, keys)
    missing = sorted(
        {key: text for key, text in zip(keys, texts, strict=True) if key not in held}.items(),
        key=lambda pair: len(pair[1]),
    )
    for start in range(0, len(missing), _BATCH):
        batch = dict(missing[start : start + _BATCH])
        fresh = {
            key: row.astype("<f2").tobytes()
            for key, row in zip(batch, encoder.embed(list(batch.values())), strict=True)
        }
        if not store.read_only:
            vectors.keep(store, fresh)
        held |= fresh
    return np.frombuffer(b"".join(held[key] for key in keys), "<f2").reshape(len(keys), -1).astype(np.float32)
