"""Looks inside a local model. Each public function takes plain data, so that a Dask pool can run it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from statistics import fmean
from typing import Any

import torch

from workbench.core.errors import WorkbenchError
from workbench.core.messages import Message
from workbench.core.statistics import stats
from workbench.models.local.decoding import shared_length
from workbench.models.local.loading import Loaded, load_copy, prompt_ids
from workbench.models.weights import gist

_FINAL_NORMS = ("norm", "ln_f", "final_layer_norm", "norm_f")
LONGEST = 1_024  # tokens; attention takes memory in the square of this


@dataclass(frozen=True)
class Exchange:
    system: str | None
    messages: Sequence[Message]
    lead: str  # the reply up to where its answer starts
    given: str
    right: str


@cache
def _copy(name: str) -> Loaded:
    loaded = load_copy(name)
    loaded.model.set_attn_implementation("eager")  # the fused kernels never form the attention weights
    loaded.model.requires_grad_(False)
    return loaded


@contextmanager
def inspecting(name: str) -> Iterator[Loaded]:
    try:
        yield _copy(name)
    except (RuntimeError, MemoryError, ValueError, TypeError, AttributeError) as error:
        raise WorkbenchError(
            f"The internal states of {name} cannot be read ({gist(error)}).",
            "Try a smaller model, or one of a common architecture.",
        ) from error


def _tensor(loaded: Loaded, ids: Sequence[int]) -> torch.Tensor:
    return torch.tensor([ids], device=loaded.device)


def logit_lens(loaded: Loaded, hidden_states: Sequence[torch.Tensor], position: int) -> torch.Tensor:
    """Each layer's state at one position, read as if it were the last. The last has been through the norm already."""
    body = getattr(loaded.model.base_model, "decoder", loaded.model.base_model)
    norm = next((getattr(body, name) for name in _FINAL_NORMS if hasattr(body, name)), lambda state: state)
    states = [*(norm(layer[0, position]) for layer in hidden_states[1:-1]), hidden_states[-1][0, position]]
    logits: torch.Tensor = loaded.model.get_output_embeddings()(torch.stack(states)).float()
    return logits


def attention_signs(attentions: Sequence[torch.Tensor] | None, positions: range, row: int = 0) -> dict[str, float]:
    """Means over layers, heads and positions. Entropy is a share of its greatest possible value, so length cancels."""
    if not attentions:
        return {}
    entropies, ginis = [], []
    for position in positions:
        rows = torch.cat([layer[row, :, position, : position + 1] for layer in attentions]).detach().float()
        entropies.append(float(torch.special.entr(rows).sum(-1).mean() / torch.tensor(max(2.0, position + 1)).log()))
        ginis.append(stats.gini(rows.sort(-1).values.mean(0).tolist()))
    return {"attention entropy": fmean(entropies), "attention Gini": fmean(ginis)}


def token_logprobs(logits: torch.Tensor, ids: Sequence[int], start: int) -> torch.Tensor:
    """Returns the log-probability of each token from `start` on."""
    rows = logits[start - 1 : len(ids) - 1].float().log_softmax(-1)
    return rows[range(len(rows)), list(ids[start:])]


def _inspect(loaded: Loaded, exchange: Exchange) -> dict[str, Any]:
    prompt = prompt_ids(loaded, exchange.system, exchange.messages)
    said = exchange.lead if loaded.chats else f" {exchange.lead}"  # a plain model's first space is not in its reply
    lead, given, right = (
        prompt + loaded.tokenizer.encode(text, add_special_tokens=False)
        for text in (said.rstrip(), said + exchange.given, said + exchange.right)
    )
    start = min(shared_length(lead, given), shared_length(lead, right))
    if max(len(given), len(right)) > min(LONGEST, loaded.window or LONGEST) or start >= min(len(given), len(right)):
        return {}
    embedded = loaded.model.get_input_embeddings()(_tensor(loaded, given)).requires_grad_()
    output = loaded.model(inputs_embeds=embedded, output_attentions=True, output_hidden_states=True, use_cache=False)
    (gradient,) = torch.autograd.grad(token_logprobs(output.logits[0], given, start).sum(), embedded)
    with torch.no_grad():
        weights = (gradient * embedded).float().sum(-1).abs()[0].tolist()
        # The lens looks where the reply and the right answer part, or at the answer's start if they never do.
        fork = shared_length(given, right)
        fork = fork if fork < min(len(given), len(right)) else start
        lens = logit_lens(loaded, output.hidden_states, fork - 1).softmax(-1)
        logits = loaded.model(_tensor(loaded, right), use_cache=False).logits
        wanted = token_logprobs(logits[0], right, start)
        ranks = (logits[0, start - 1 : -1].float().log_softmax(-1) > wanted[:, None]).sum(-1) + 1
    asked = _span(loaded, prompt, exchange.messages[-1].text)
    answering = [layer[0, :, start - 1 : -1].detach().float().mean((0, 1)) for layer in output.attentions or ()]
    attended = torch.stack(answering).mean(0).tolist() if answering else []
    unsettled = (lens.argmax(-1) != lens[-1].argmax()).nonzero().flatten().tolist()
    return {
        "values": {
            "right answer's probability": float(wanted.sum().exp()),
            "right answer's rank": float(ranks.max()),
            "attribution spread": 1 - stats.gini([weights[at] for at in asked]),
            "logit lens depth": (max(unsettled, default=-1) + 1) / len(lens),
            **attention_signs(output.attentions, range(start - 1, len(given) - 1)),
        },
        "attribution": [(loaded.decode([prompt[at]]), weights[at]) for at in asked],
        "attention": [(loaded.decode([prompt[at]]), attended[at]) for at in asked if attended],
        "lens": [(loaded.decode([int(row.argmax())]), float(row[right[fork]])) for row in lens],
    }


def _span(loaded: Loaded, prompt: Sequence[int], text: str) -> list[int]:
    """The positions of the question's tokens, without those of the system prompt and the chat template."""
    pieces = [loaded.tokenizer.decode([each]) for each in prompt]
    first = "".join(pieces).rfind(text)
    offsets = [0, *accumulate(map(len, pieces))]
    inside = [at for at in range(len(prompt)) if offsets[at + 1] > first and offsets[at] < first + len(text)]
    return inside if first >= 0 else list(range(len(prompt)))


def inspect_exchanges(name: str, exchanges: Sequence[Exchange]) -> list[dict[str, Any]]:
    with inspecting(name) as loaded:
        return [_inspect(loaded, exchange) for exchange in exchanges]
