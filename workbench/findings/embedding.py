"""Sentence vectors for a session's texts. Each text is embedded once."""

from collections.abc import Sequence

import numpy as np

from workbench.core import agreements
from workbench.core.records import digest
from workbench.models import cluster
from workbench.models.encoder import Encoder
from workbench.modes.topics import Vectors
from workbench.store import settings, vectors
from workbench.store.file import Store

_BATCH = 500


def embed(store: Store, texts: Sequence[str]) -> Vectors:
    run = settings.running(store)
    # Merely reading someone else's session must not send its texts to a cluster that it names.
    encoder, address = (
        Encoder(run.encoder),
        None if agreements.missing(agreements.of_cluster(run.cluster)) else run.cluster,
    )
    keys = [digest(encoder.name, text) for text in texts]
    cached = vectors.cached(store, keys)
    missing = sorted(
        {key: text for key, text in zip(keys, texts, strict=True) if key not in cached}.items(),
        key=lambda pair: len(pair[1]),
    )
    waiting = iter(missing)
    for rows in cluster.in_batches(address, encoder.embed, [text for _, text in missing], _BATCH):
        fresh = {key: row.astype("<f2").tobytes() for row, (key, _) in zip(rows, waiting, strict=False)}
        if not store.read_only:
            vectors.keep(store, fresh)
        cached |= fresh
    return np.frombuffer(b"".join(cached[key] for key in keys), "<f2").reshape(len(keys), -1).astype(np.float32)
