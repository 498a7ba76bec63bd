"""Two ways to advance many replies at once: continuous batching, and plain `generate` for the models it cannot run."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import torch
from transformers import GenerationConfig

from workbench.models.local.attention import CacheSlots, TokenSpan, next_logits
from workbench.models.local.decoding import Row, shared_length
from workbench.models.local.loading import Loaded

MAX_ROWS = 64
CACHE_BYTES = 2 * 2**30
PROMPT_TOKENS_PER_STEP = 512
PLAIN_BATCH_TOKENS = 8192
_WORTH_WAITING = 8  # tokens: a row waits a step if another is about to compute this much of its prompt
_GRAIN = 64  # the cache grows by this many positions at a time


class ContinuousBatch:
    """Gives a finished row's slot to the next row at once, with the longest prefix that any slot has computed."""

    def __init__(self, loaded: Loaded, bytes_per_token: int) -> None:
        self._loaded = loaded
        self._capacity = CACHE_BYTES // bytes_per_token
        self._slots = CacheSlots(0, 0)
        self._rows: dict[int, Row] = {}
        self._held: list[list[int]] = []  # the tokens that each slot has computed, which outlive its row

    def step(self, rows: Sequence[Row]) -> None:
        """Advances the oldest rows by one token. A row that is no longer given loses its slot."""
        self._rows = {slot: row for slot, row in self._rows.items() if row in rows}
        for row in rows:
            if row not in self._rows.values() and not self._admit(row):
                break
        spans = self._spans()
        self._reserve(max(self._rows) + 1, max(len(row.ids) for row in self._rows.values()))
        for span, logits in zip(spans, next_logits(self._loaded, self._slots, spans), strict=True):
            row = self._rows[span.slot]
            self._held[span.slot] += span.ids
            if span.end == len(row.ids):
                row.advance(logits)

    def _admit(self, row: Row) -> bool:
        slot = next(each for each in count() if each not in self._rows)
        slots = max([slot, *self._rows]) + 1
        longest = max(len(each.prompt) + each.limit for each in [row, *self._rows.values()])
        if self._rows and (slots > MAX_ROWS or slots * longest > self._capacity):
            return False
        # The last token is always computed afresh, for its logits.
        wanted = row.prompt[:-1]
        self._reserve(slots, max(len(each.ids) for each in [row, *self._rows.values()]))
        shared = [shared_length(wanted, held) for held in self._held]
        best = max(shared)
        coming = (shared_length(wanted, other.prompt) for other in self._rows.values() if not other.output)
        if max(coming, default=0) >= best + _WORTH_WAITING:
            return False
        if best > shared[slot]:
            self._slots.copy(shared.index(best), slot, shared[slot], best)
        self._held[slot] = wanted[:best]
        self._rows[slot] = row
        return True

    def _reserve(self, slots: int, length: int) -> None:
        if slots <= self._slots.count and length <= self._slots.length:
            return
        length = _round_up(length, _GRAIN)
        roomy = (max(_round_up(slots, 8), self._slots.count), max(length, self._slots.length))
        if roomy[0] * roomy[1] <= self._capacity:
            slots, length = roomy
        self._slots.resize(slots, length)
        self._held = [held[:length] for held in self._held[:slots]] + [[] for _ in range(slots - len(self._held))]

    def _spans(self) -> list[TokenSpan]:
        spans = []
        allowance = PROMPT_TOKENS_PER_STEP
        for slot, row in self._rows.items():
            start = len(self._held[slot])
            ids = row.ids[start : start + 1 + allowance]
            allowance -= len(ids) - 1
            spans.append(TokenSpan(slot, start, ids))
        return spans


class PlainBatch:
    """Batches only prompts of one length, because recurrent models read padding as text."""

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded

    def step(self, rows: Sequence[Row]) -> None:
        """Finishes the oldest row, and others like it."""
        length, limit = len(rows[0].prompt), rows[0].limit
        size = min(MAX_ROWS, max(1, PLAIN_BATCH_TOKENS // (length + limit)))
        batch = [row for row in rows if len(row.prompt) == length][:size]
        device = self._loaded.device

        def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            forced = torch.full_like(scores, -torch.inf)
            for index, (row, logits) in enumerate(zip(batch, scores.float().cpu(), strict=True)):
                forced[index, 0 if row.finish_reason else row.advance(logits)] = 0
            return forced

        def finished(*_: Any, **__: Any) -> torch.Tensor:
            return torch.tensor([row.finish_reason is not None for row in batch], device=device)

        ids = torch.tensor([row.prompt for row in batch], device=device)
        # A model's own defaults, such as a repetition penalty, would alter the logits before the rows see them.
        ends = sorted(self._loaded.end_ids) or None
        self._loaded.model.generation_config = GenerationConfig(eos_token_id=ends, pad_token_id=0)
        self._loaded.model.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=limit,
            logits_processor=[choose],
            stopping_criteria=[finished],
        )


def _round_up(number: int, grain: int) -> int:
    return -(-number // grain) * grain
