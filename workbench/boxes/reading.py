"""Reads prompts sentence by sentence, so that no constraint is lost beyond the encoder's window."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from workbench.core.text import storable
from workbench.models.embeddings.encoder import Encoder

if TYPE_CHECKING:
    from torch import Tensor

LONGEST = 12_000  # characters; a longer prompt is read at its two ends
_BREAK = re.compile(r"\n+|(?<=[。！？])|(?:(?<=[.!?])|(?<=[.!?][\"'”’)]))(?<!\b(?:Dr|Mr|Ms|St|vs)\.)(?<!\b\w\.\w\.)\s+")
_MARKER = re.compile(r"^\s*(?:[-*•]\s+|\d{1,2}(?:\.$|[.)]\s+))")
_ROOM = 160  # tokens, by a generous count
_BATCH = 2_048  # tokens


@dataclass(frozen=True)
class Sentence:
    features: Tensor  # for each token, its state in context and then its plain word vector
    starts: tuple[int, ...]  # where each token begins in the text
    cut: bool


def sentences(prompt: str) -> list[str]:
    """Each distinct sentence once, since saying a thing twice asks for no more."""
    if len(prompt) > LONGEST:
        prompt = f"{prompt[: LONGEST // 2]}\n{prompt[-LONGEST // 2 :]}"
    whole = (" ".join(_MARKER.sub("", each).split()) for each in _BREAK.split(storable(prompt)))
    return list(dict.fromkeys(piece for each in whole for piece in _pieces(each)))


def _pieces(sentence: str) -> Iterator[str]:
    """A sentence that might not fit the window is read in parts."""
    piece, tokens = "", 0
    for word in re.findall(r"\S{1,40}\s*", sentence):
        most = sum(1 if part.isascii() else 2 for part in re.findall(r"[A-Za-z]{1,4}|\S", word))
        if tokens + most > _ROOM:
            yield piece.strip()
            piece, tokens = "", 0
        piece, tokens = piece + word, tokens + most
    if piece:
        yield piece.strip()


def read(encoder: str, texts: Sequence[str]) -> Iterator[tuple[int, Sentence]]:
    """Each text with its place, shortest first."""
    import torch
    from torch.nn.functional import layer_norm

    if not texts:
        return
    model: Any = Encoder(encoder).model
    tokenizer, network, window = model.tokenizer, model[0].auto_model, model.max_seq_length or 256
    coded = tokenizer(list(texts), truncation=True, max_length=window, return_offsets_mapping=True)
    ids = coded["input_ids"]
    waiting = sorted(range(len(texts)), key=lambda at: -len(ids[at]))
    while waiting:
        batch = [waiting.pop()]
        while waiting and (len(batch) + 1) * len(ids[waiting[-1]]) <= _BATCH:
            batch.append(waiting.pop())
        padded = torch.nn.utils.rnn.pad_sequence([torch.tensor(ids[at]) for at in batch], batch_first=True)
        mask = torch.arange(padded.shape[1]) < torch.tensor([len(ids[at]) for at in batch])[:, None]
        with torch.no_grad():
            padded, mask = padded.to(model.device), mask.to(model.device)
            states = network(input_ids=padded, attention_mask=mask.long()).last_hidden_state
            parts = states, network.get_input_embeddings()(padded)
            features = torch.cat([layer_norm(each, each.shape[-1:]) for each in parts], dim=-1).half().cpu()
        for row, at in enumerate(batch):
            # Special tokens cover no text.
            kept = [place for place, (start, end) in enumerate(coded["offset_mapping"][at]) if end > start]
            starts = tuple(coded["offset_mapping"][at][place][0] for place in kept)
            yield at, Sentence(features[row, kept], starts, len(ids[at]) >= window)
