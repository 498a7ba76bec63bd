"""Prepares a private copy of a model for fast generation, and picks the batching that is correct for it."""

from functools import lru_cache

import torch

from workbench.models.local.attention import IMPLEMENTATION, CacheSlots, TokenSpan, next_logits
from workbench.models.local.batching import ContinuousBatch, PlainBatch
from workbench.models.local.loading import Loaded, is_out_of_memory, load_copy
from workbench.models.local.packing import pack

_TRIAL = "The quick brown fox jumps over the lazy dog, and then it runs far away."
_LAYER_TYPES = {"full_attention", "sliding_attention"}


def start(name: str) -> tuple[Loaded, ContinuousBatch | PlainBatch]:
    loaded, bytes_per_token = _tuned(name)
    return loaded, ContinuousBatch(loaded, bytes_per_token) if bytes_per_token else PlainBatch(loaded)


@lru_cache(maxsize=3)  # one for each role
@torch.inference_mode()
def _tuned(name: str) -> tuple[Loaded, int | None]:
    """The model, with the size of a token in its cache if it can be batched continuously."""
    loaded = load_copy(name)
    if not _may_stream(loaded):
        return loaded, None
    try:
        return loaded, _convert(loaded)
    except Exception as error:  # An architecture can object in any way, and `generate` still runs it.
        if is_out_of_memory(error):
            raise
    del loaded
    return load_copy(name), None


def _may_stream(loaded: Loaded) -> bool:
    """Rules out what a short trial would miss, because it shows only in long sequences."""
    config = loaded.model.config.get_text_config()
    rope = str(getattr(config, "rope_parameters", ""))
    return (
        loaded.model.is_backend_compatible()
        and set(getattr(config, "layer_types", None) or ()) <= _LAYER_TYPES
        and not any(kind in rope for kind in ("dynamic", "longrope"))
    )


def _convert(loaded: Loaded) -> int:
    """Switches the model to token streams, and raises unless two interleaved sequences keep their logits."""
    first = loaded.tokenizer.encode(_TRIAL)
    second = first[::-1]
    expected = loaded.model(torch.tensor([first, second], device=loaded.device)).logits[:, -1].float().cpu()
    loaded.model.set_attn_implementation(IMPLEMENTATION)
    pack(loaded.model, loaded.device)
    slots = CacheSlots(2, len(first))
    next_logits(loaded, slots, [TokenSpan(0, 0, first[:-1]), TokenSpan(1, 0, second[:-3])])
    found = next_logits(
        loaded, slots, [TokenSpan(0, len(first) - 1, first[-1:]), TokenSpan(1, len(first) - 3, second[-3:])]
    )
    tolerance = 1e-3 if loaded.model.dtype == torch.float32 else 0.1
    if not (found - expected).std() <= tolerance * expected.std():
        raise NotImplementedError("This model mixes tokens outside attention.")
    config = loaded.model.config.get_text_config()
    slides = "sliding_attention" in (getattr(config, "layer_types", None) or ["sliding_attention"])
    if slides and getattr(config, "sliding_window", None) and not slots.windowed:
        raise NotImplementedError("This model keeps its sliding window in its mask.")
    return slots.bytes_per_token
