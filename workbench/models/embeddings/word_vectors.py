"""The vectors that a sentence encoder starts from, one for each token. Reading them needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

from workbench.models.weights import fetch

_MOST_TOKENS, _READ = 256, 2_000


@dataclass(frozen=True)
class WordVectors:
    tokenizer: Tokenizer
    table: NDArray[np.float32]

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        """The rows of the table that each text's opening is made of."""
        readable = [text[:_READ].encode(errors="replace").decode() for text in texts]
        return [each.ids for each in self.tokenizer.encode_batch_fast(readable, add_special_tokens=False)]


@cache
def load(name: str) -> WordVectors:
    """Those of a BERT-like encoder, by hub id or folder."""
    folder = fetch(name)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MOST_TOKENS)
    with safe_open(folder / "model.safetensors", "np") as weights:
        return WordVectors(tokenizer, weights.get_tensor("embeddings.word_embeddings.weight"))
