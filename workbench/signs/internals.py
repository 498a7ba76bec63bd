"""Looks inside a local model. Each public function takes plain data, so that a cluster can run it."""

from __future__ import annotations

import os.path
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import Any

import torch

from workbench.core import stats
from workbench.core.records import Message
from workbench.models.loading import Loaded, load_copy, prompt_ids

_FINAL_NORMS = ("norm", "ln_f", "final_layer_norm", "norm_f")
_CONTINUATION = 8
LONGEST = 1_024  # tokens; attention takes memory in the square of this


@dataclass(frozen=True)
class Exchange:
    system: str | None
    messages: Sequence[Message]
    lead: str  # the reply up to where its answer starts
    given: str
    right: str


@cache
def inspectable(name: str) -> Loaded:
    loaded = load_copy(name)
    loaded.model.set_attn_implementation("eager")  # the fused kernels never form the attention weights
    loaded.model.requires_grad_(False)
    return loaded


def _tensor(loaded: Loaded, ids: Sequence[int]) -> torch.Tensor:
    return torch.tensor([ids], device=loaded.device)


def logit_lens(loaded: Loaded, hidden_states: Sequence[torch.Tensor], position: int) -> torch.Tensor:
    """Each layer's state at one position, read as if it were the last. The last has been through the norm already."""
    body = getattr(loaded.model.base_model, "decoder", loaded.model.base_model)
    norm = next((getattr(body, name) for name in _FINAL_NORMS if hasattr(body, name)), lambda state: state)
    states = [*(norm(layer[0, position]) for layer in hidden_states[1:-1]), hidden_states[-1][0, position]]
    logits: torch.Tensor = loaded.model.get_output_embeddings()(torch.stack(states)).float()
    return logits


def _attention(attentions: Sequence[torch.Tensor] | None, positions: range) -> dict[str, float]:
    """Means over layers, heads and positions. Entropy is a share of its greatest possible value, so length cancels."""
    if not attentions:
        return {}
    entropies, ginis = [], []
    for position in positions:
        rows = torch.cat([layer[0, :, position, : position + 1] for layer in attentions]).detach().float()
        entropies.append(float(torch.special.entr(rows).sum(-1).mean() / torch.tensor(max(2.0, position + 1)).log()))
        ginis.append(stats.gini(rows.sort(-1).values.mean(0).tolist()))
    return {"attention entropy": fmean(entropies), "attention Gini": fmean(ginis)}


def _logprobs(logits: torch.Tensor, ids: Sequence[int], start: int) -> torch.Tensor:
    """Of each token from `start` on."""
    rows = logits[0, start - 1 : len(ids) - 1].float().log_softmax(-1)
    return rows[range(len(rows)), list(ids[start:])]


def _inspect(loaded: Loaded, exchange: Exchange) -> dict[str, Any]:
    prompt = prompt_ids(loaded, exchange.system, exchange.messages)
    lead, given, right = (
        prompt + loaded.tokenizer.encode(text, add_special_tokens=False)
        for text in (exchange.lead.rstrip(), exchange.lead + exchange.given, exchange.lead + exchange.right)
    )
    start = len(os.path.commonprefix([lead, given, right]))
    if max(len(given), len(right)) > min(LONGEST, loaded.window or LONGEST) or start >= min(len(given), len(right)):
        return {}
    embedded = loaded.model.get_input_embeddings()(_tensor(loaded, given)).requires_grad_()
    output = loaded.model(inputs_embeds=embedded, output_attentions=True, output_hidden_states=True, use_cache=False)
    (gradient,) = torch.autograd.grad(_logprobs(output.logits, given, start).sum(), embedded)
    with torch.no_grad():
        weights = (gradient * embedded).float().sum(-1).abs()[0].tolist()
        # The lens looks where the reply and the right answer part, or at the answer's start if they never do.
        fork = len(os.path.commonprefix([given, right]))
        fork = fork if fork < min(len(given), len(right)) else start
        lens = logit_lens(loaded, output.hidden_states, fork - 1).softmax(-1)
        logits = loaded.model(_tensor(loaded, right), use_cache=False).logits
        wanted = _logprobs(logits, right, start)
        ranks = (logits[0, start - 1 : -1].float().log_softmax(-1) > wanted[:, None]).sum(-1) + 1
    asked = _span(loaded, prompt, str(exchange.messages[-1]["content"]))
    unsettled = (lens.argmax(-1) != lens[-1].argmax()).nonzero().flatten().tolist()
    return {
        "values": {
            "right answer's probability": float(wanted.sum().exp()),
            "right answer's rank": float(ranks.max()),
            "attribution spread": 1 - stats.gini([weights[at] for at in asked]),
            "logit lens depth": (max(unsettled, default=-1) + 1) / len(lens),
            **_attention(output.attentions, range(start - 1, len(given) - 1)),
        },
        "attribution": [(loaded.decode([prompt[at]]), weights[at]) for at in asked],
        "lens": [(loaded.decode([int(row.argmax())]), float(row[right[fork]])) for row in lens],
    }


def _span(loaded: Loaded, prompt: Sequence[int], text: str) -> list[int]:
    """The positions of the question's tokens, without those of the system prompt and the chat template."""
    pieces = [loaded.tokenizer.decode([each]) for each in prompt]
    first = "".join(pieces).rfind(text)
    offsets = [0]
    for piece in pieces:
        offsets.append(offsets[-1] + len(piece))
    inside = [at for at in range(len(prompt)) if offsets[at + 1] > first and offsets[at] < first + len(text)]
    return inside if first >= 0 else list(range(len(prompt)))


def inspect_exchanges(name: str, exchanges: Sequence[Exchange]) -> list[dict[str, Any]]:
    return [_inspect(inspectable(name), exchange) for exchange in exchanges]


@torch.no_grad()
def _read_statement(loaded: Loaded, statement: str, shared: str) -> dict[str, float]:
    tokenizer = loaded.tokenizer
    # A first token gives the statement's own first token something to be predicted from.
    opening = [tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id]
    ids = (opening + tokenizer.encode(statement, add_special_tokens=False))[: LONGEST - _CONTINUATION]
    start = min(len(ids) - 1, len(opening + tokenizer.encode(shared, add_special_tokens=False)))
    output = loaded.model(_tensor(loaded, ids), output_attentions=True, output_hidden_states=True)
    logprobs, following = _logprobs(output.logits, ids, 1), output.logits[0, -1].float().softmax(-1)
    measures = {
        "length": float(len(ids)),
        "summed log-probability": float(logprobs.sum()),
        "mean log-probability": float(logprobs.mean()),
        "hidden norm": float(
            output.hidden_states[len(output.hidden_states) // 2][0, start:].float().norm(dim=-1).mean()
        ),
        "next-token entropy": float(torch.special.entr(following).sum()),
        "next-token margin": float(-following.topk(2).values.diff()),
        **_attention(output.attentions, range(start, len(ids))),
    }
    entropies = []
    for _ in range(_CONTINUATION):
        output = loaded.model(output.logits[:, -1:].argmax(-1), past_key_values=output.past_key_values)
        entropies.append(float(torch.special.entr(output.logits[0, -1].float().softmax(-1)).sum()))
    return measures | {"continuation entropy": fmean(entropies)}


def read_statements(name: str, statements: Sequence[tuple[str, str]]) -> list[dict[str, float]]:
    """Each statement comes with the start that it shares with its twin."""
    return [_read_statement(inspectable(name), *each) for each in statements]
