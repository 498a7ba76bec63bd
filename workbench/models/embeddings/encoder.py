"""The sentence encoder, which turns texts into vectors."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from workbench.core.errors import WorkbenchError
from workbench.core.settings import DEFAULT_ENCODER

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

# The encoder reads only a text's first tokens, but would tokenize all of it. Few tokens are longer than this.
_CHARACTERS_PER_TOKEN = 16
_USUAL_WINDOW = 512


class Encoder:
    """A sentence-transformers model, named by hub id or folder, and loaded on first use."""

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def model(self) -> SentenceTransformer:
        return _load(self.name)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector for each text. A text longer than the encoder's window is represented by its start."""
        model = _load(self.name)
        if not texts:
            return self.embed([""])[:0]
        limit = (model.max_seq_length or _USUAL_WINDOW) * _CHARACTERS_PER_TOKEN
        # The tokenizer refuses lone surrogates.
        readable = [text[:limit].encode(errors="replace").decode() for text in texts]
        rows = {text: row for row, text in enumerate(dict.fromkeys(readable))}
        vectors = model.encode(list(rows), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)[[rows[text] for text in readable]]


@cache
def _load(name: str) -> SentenceTransformer:
    from workbench.models.weights import fetch, gist, silence_transformers

    folder = fetch(name)

    from sentence_transformers import SentenceTransformer

    silence_transformers()
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
    try:
        model: SentenceTransformer = SentenceTransformer(str(folder), local_files_only=True, trust_remote_code=False)
    except Exception as error:  # Each file format has its own kinds of error.
        raise WorkbenchError(
            f"{name} cannot be loaded as a sentence encoder ({gist(error)}).",
            "Name a sentence-transformers model, by hub id or folder.",
        ) from error
    if name == DEFAULT_ENCODER:  # another architecture may read its layers' weights itself
        from workbench.models.local.packing import pack

        pack(model, model.device)
    return model
