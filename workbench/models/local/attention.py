"""Runs many sequences through a model as one unpadded stream of tokens, each with its own cached past.

Only attention mixes tokens, so only attention needs to know where one sequence ends and the next begins.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from workbench.models.local.loading import Loaded

IMPLEMENTATION = "workbench"
_UNSUPPORTED = ("softcap", "s_aux", "position_bias")


@dataclass(frozen=True)
class TokenSpan:
    """Tokens that continue the sequence in a slot."""

    slot: int
    start: int
    ids: Sequence[int]

    @property
    def end(self) -> int:
        return self.start + len(self.ids)


class CacheSlots:
    """Every layer's keys and values, each shaped (slot, head, position, feature)."""

    def __init__(self, count: int, length: int) -> None:
        self.count = count
        self.length = length
        self.windowed = False  # whether any layer has asked for a sliding window
        self._stores: dict[tuple[torch.nn.Module, str], Tensor] = {}

    @property
    def bytes_per_token(self) -> int:
        return sum(store[0, :, 0].nbytes for store in self._stores.values())

    def store(self, layer: torch.nn.Module, kind: str, like: Tensor) -> Tensor:
        if (layer, kind) not in self._stores:
            self._stores[layer, kind] = like.new_zeros(self.count, like.shape[1], self.length, like.shape[3])
        return self._stores[layer, kind]

    def resize(self, count: int, length: int) -> None:
        slots, positions = min(count, self.count), min(length, self.length)
        for key, old in self._stores.items():
            self._stores[key] = old.new_zeros(count, old.shape[1], length, old.shape[3])
            self._stores[key][:slots, :, :positions] = old[:slots, :, :positions]
        self.count, self.length = count, length

    def copy(self, source: int, target: int, start: int, end: int) -> None:
        for store in self._stores.values():
            store[target, :, start:end] = store[source, :, start:end]


class _Stream:
    """The layout of one forward pass, worked out once for all layers."""

    def __init__(self, slots: CacheSlots, spans: Sequence[TokenSpan], device: torch.device) -> None:
        def indices(values: Sequence[int]) -> Tensor:
            return torch.tensor(values, dtype=torch.long, device=device)

        ends = list(accumulate(len(span.ids) for span in spans))
        placed = list(zip(spans, ends, strict=True))
        self.slots = slots
        self.ids = indices([token for span in spans for token in span.ids])
        self.positions = indices([position for span in spans for position in range(span.start, span.end)])
        self.owners = indices([span.slot for span in spans for _ in span.ids])
        self.lasts = indices(ends) - 1
        self.prompts = [(span, slice(end - len(span.ids), end)) for span, end in placed if len(span.ids) > 1]
        singles = {span.slot: end - 1 for span, end in placed if len(span.ids) == 1}
        self.singles = indices(list(singles.values()))
        self.single_slots = indices(list(singles))
        # Idle slots borrow some other token's query, which costs less than gathering the busy slots' keys.
        spare = next(iter(singles.values()), 0)
        self.by_slot = indices([singles.get(slot, spare) for slot in range(max(singles, default=-1) + 1)])
        self.longest = max((span.end for span in spans if len(span.ids) == 1), default=0)

    def attend(self, query: Tensor, keys: Tensor, values: Tensor, scale: float | None, window: int | None) -> Tensor:
        """Takes and returns (token, head, feature)."""
        result = query.new_empty(*query.shape[:2], values.shape[3])
        if count := len(self.by_slot):
            # Query heads that share a key head stand in as its positions, so the keys are read once.
            grouped = query[self.by_slot].unflatten(1, (keys.shape[1], -1))
            mask = _visible(self.positions[self.by_slot], self.longest, window)[:, None, None]
            past = (slice(count), slice(None), slice(self.longest))
            mixed = scaled_dot_product_attention(grouped, keys[past], values[past], mask, scale=scale)
            result[self.singles] = mixed.flatten(1, 2)[self.single_slots]
        for span, tokens in self.prompts:
            mask = _visible(self.positions[tokens], span.end, window)
            past = (slice(span.slot, span.slot + 1), slice(None), slice(span.end))
            asked = query[tokens].transpose(0, 1)[None]
            mixed = scaled_dot_product_attention(asked, keys[past], values[past], mask, scale=scale, enable_gqa=True)
            result[tokens] = mixed[0].transpose(0, 1)
        return result


def next_logits(loaded: Loaded, slots: CacheSlots, spans: Sequence[TokenSpan]) -> Tensor:
    """Adds the spans to their slots, and gives the logits after each span's last token."""
    stream = _Stream(slots, spans, loaded.device)
    logits: Tensor = loaded.model(
        input_ids=stream.ids[None],
        position_ids=stream.positions[None],
        logits_to_keep=stream.lasts,
        use_cache=False,
        token_stream=stream,
    ).logits
    return logits[0].float().cpu()


def _visible(positions: Tensor, length: int, window: int | None) -> Tensor:
    distance = positions[:, None] - torch.arange(length, device=positions.device)
    return (distance >= 0) & (distance < window) if window else distance >= 0


def _attention(
    layer: torch.nn.Module, query: Tensor, key: Tensor, value: Tensor, *_: Any, token_stream: _Stream, **options: Any
) -> tuple[Tensor, None]:
    if any(options.get(name) is not None for name in _UNSUPPORTED):
        raise NotImplementedError("This model alters its attention scores.")
    stream, window = token_stream, options.get("sliding_window")
    stream.slots.windowed |= bool(window)
    keys, values = stream.slots.store(layer, "keys", key), stream.slots.store(layer, "values", value)
    keys[stream.owners, :, stream.positions] = key[0].transpose(0, 1)
    values[stream.owners, :, stream.positions] = value[0].transpose(0, 1)
    return stream.attend(query[0].transpose(0, 1), keys, values, options.get("scaling"), window)[None], None


AttentionInterface.register(IMPLEMENTATION, _attention)
