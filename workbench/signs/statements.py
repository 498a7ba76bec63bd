"""Reads statements inside a local model. Each public function takes plain data, so that a Dask pool can run it."""

from collections.abc import Callable, Sequence
from itertools import groupby

import torch

from workbench.models.local.loading import Loaded
from workbench.signs.internals import LONGEST, attention_signs, inspecting, token_logprobs

Statement = tuple[str, str]  # its text, and the start that it shares with its twin
Measures = dict[str, float]
StatementReader = Callable[[Loaded, torch.Tensor, Sequence[int]], list[Measures]]
_CONTINUATION = 8
_TOKENS_AT_ONCE = 512


def read_statements(name: str, statements: Sequence[Statement]) -> list[Measures]:
    return _in_groups(name, statements, _read)


def continue_statements(name: str, statements: Sequence[Statement]) -> list[Measures]:
    return _in_groups(name, statements, _continue)


def _encoded(loaded: Loaded, text: str) -> list[int]:
    """A first token gives the statement's own first token something to be predicted from."""
    tokenizer = loaded.tokenizer
    opening = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    longest = min(LONGEST, loaded.window or LONGEST) - _CONTINUATION
    return [opening, *tokenizer.encode(text, add_special_tokens=False)][:longest]


def _in_groups(name: str, statements: Sequence[Statement], reader: StatementReader) -> list[Measures]:
    """Statements of one length are read together, which needs no padding."""
    found: dict[int, Measures] = {}
    with inspecting(name) as loaded, torch.no_grad():
        ids = [_encoded(loaded, text) for text, _ in statements]
        for length, same in groupby(sorted(range(len(ids)), key=lambda at: len(ids[at])), lambda at: len(ids[at])):
            places, size = list(same), max(1, _TOKENS_AT_ONCE // length)
            for group in (places[first : first + size] for first in range(0, len(places), size)):
                starts = [min(length - 1, len(_encoded(loaded, statements[at][1]))) for at in group]
                read = reader(loaded, torch.tensor([ids[at] for at in group], device=loaded.device), starts)
                found |= {at: each | {"length": float(length)} for at, each in zip(group, read, strict=True)}
    return [found[at] for at in range(len(statements))]


def _read(loaded: Loaded, ids: torch.Tensor, starts: Sequence[int]) -> list[Measures]:
    """Attention and the hidden norm are taken from where a statement parts from its twin."""
    output = loaded.model(ids, output_attentions=True, output_hidden_states=True, use_cache=False)
    middle = output.hidden_states[len(output.hidden_states) // 2]

    def measures(row: int, start: int) -> Measures:
        logprobs = token_logprobs(output.logits[row], ids[row].tolist(), 1)
        following = output.logits[row, -1].float().softmax(-1)
        return {
            "summed log-probability": float(logprobs.sum()),
            "mean log-probability": float(logprobs.mean()),
            "hidden norm": float(middle[row, start:].float().norm(dim=-1).mean()),
            "next-token entropy": float(torch.special.entr(following).sum()),
            "next-token margin": float(-following.topk(2).values.diff()),
            **attention_signs(getattr(output, "attentions", None), range(start, ids.shape[1]), row),
        }

    return [measures(row, start) for row, start in enumerate(starts)]


def _continue(loaded: Loaded, ids: torch.Tensor, _: Sequence[int]) -> list[Measures]:
    output = loaded.model.generate(
        ids,
        attention_mask=torch.ones_like(ids),
        do_sample=False,
        min_new_tokens=_CONTINUATION,
        max_new_tokens=_CONTINUATION,
        output_logits=True,
        return_dict_in_generate=True,
    )
    entropies = torch.stack([torch.special.entr(step.float().softmax(-1)).sum(-1) for step in output.logits])
    return [{"continuation entropy": each} for each in entropies.mean(0).tolist()]
