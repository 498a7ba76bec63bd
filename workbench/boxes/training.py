"""Trains the heads on a frozen encoder: first the sizes alone, and then whole boxes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from workbench.boxes import reading
from workbench.boxes.examples import Examples, Line, text_of
from workbench.boxes.geometry import DEEPEST, SMOOTHING
from workbench.boxes.heads import DIMENSIONS, Heads, joined
from workbench.boxes.reading import Sentence

T = TypeVar("T")
Read = Mapping[str, Sentence]
_LINES, _COUNTED, _PAIRS = 96, 6, 16  # in one step
_MARGIN = 1.0  # the nats by which a special case must be the smaller
_SHARPNESS = 25.0  # of a token's first choice among the walls


def read_all(examples: Examples, encoder: str) -> dict[str, Sentence]:
    prompts = [text for text, _ in examples.counted] + [t for pair in examples.nested + examples.alike for t in pair]
    texts = list(dict.fromkeys([*map(text_of, examples.lines), *(s for p in prompts for s in reading.sentences(p))]))
    return {texts[at]: sentence for at, sentence in reading.read(encoder, texts)}


def train(
    examples: Examples, read: Read, encoder: str, seed: int, steps: int, say: Callable[[str], None] = lambda _: None
) -> Heads:
    torch.manual_seed(seed)
    rng, heads = Random(seed), Heads(encoder, next(iter(read.values())).features.shape[1])

    def some(items: Sequence[T], count: int) -> list[T]:
        return rng.sample(items, min(count, len(items)))

    def sizes() -> Tensor:
        return _size_loss(heads.train(), read, some(examples.lines, _LINES), some(examples.counted, _COUNTED))

    def boxes() -> Tensor:
        # Dropout would make the two prompts of a pair differ where they are the same.
        return sizes() + _box_loss(heads.eval(), read, some(examples.nested, _PAIRS), some(examples.alike, _PAIRS))

    say(f"Trained the sizes; loss {_descend(heads, sizes, 2 * steps, 2e-3):.3f}.")
    _seed_walls(heads, some(list(read.values()), 3_000), seed)
    say(f"Trained the boxes; loss {_descend(heads, boxes, steps, 1e-3):.3f}.")
    return heads.eval()


def _descend(heads: Heads, loss: Callable[[], Tensor], steps: int, rate: float) -> float:
    optimiser, losses = torch.optim.AdamW(heads.parameters(), rate, weight_decay=0.05, fused=True), []
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 20, 1 - step / steps)
        optimiser.zero_grad()
        (value := loss()).backward()
        optimiser.step()
        losses.append(value.item())
    return float(np.mean(losses[-50:]))


def _seed_walls(heads: Heads, sentences: Sequence[Sentence], seed: int) -> None:
    """Each wall starts as a cluster of the tokens that carry constraints."""
    from sklearn.cluster import KMeans

    with torch.no_grad():
        features, owner = joined(sentences)
        carried, asks = heads.eval().sizes(features, owner, len(sentences))
        drawn = torch.multinomial(carried * torch.sigmoid(asks)[owner] + 1e-9, min(len(features), 12_000))
        clusters = KMeans(2 * DIMENSIONS, init="random", n_init=1, max_iter=10, random_state=seed)
        centres = torch.tensor(clusters.fit(features[drawn].numpy()).cluster_centers_)
        heads.centre.weight.copy_(functional.normalize(centres) * _SHARPNESS / features.shape[1] ** 0.5)
        heads.centre.bias.zero_()


def _size_loss(heads: Heads, read: Read, lines: Sequence[Line], counted: Sequence[tuple[str, float]]) -> Tensor:
    """The tokens of each part must add up to its constraints, and filler must close the gate."""
    sentences, targets, part_of = [read[text_of(line)] for line in lines], list[float](), list[int]()
    for line, sentence in zip(lines, sentences, strict=True):
        ends = list(accumulate(len(text) for text, _ in line))
        part_of += (len(targets) + np.searchsorted(ends, sentence.starts, side="right")).tolist()
        targets += [carried for _, carried in line]
    asking = [float(any(carried for _, carried in line)) for line in lines]
    for prompt, count in counted:
        own = [read[each] for each in reading.sentences(prompt)]
        sentences += own
        part_of += [len(targets)] * sum(len(each.starts) for each in own)
        targets.append(count)
    carried, asks = heads.sizes(*joined(sentences), len(sentences))
    wanted = torch.tensor(targets)
    totals = torch.zeros(len(targets)).index_add(0, torch.tensor(part_of), carried)
    errors = functional.smooth_l1_loss(totals, wanted, beta=0.2, reduction="none") / wanted.clamp(min=1).sqrt()
    gates = torch.tensor(asking + [1.0] * (len(sentences) - len(lines)))
    return errors.sum() / len(lines) + functional.binary_cross_entropy_with_logits(asks, gates)


def _edges(heads: Heads, read: Read, prompts: Iterable[str]) -> tuple[Tensor, Tensor]:
    """The same boxes as `Boxes` makes, with gradients."""
    split = [reading.sentences(prompt) for prompt in prompts]
    places = {text: at for at, text in enumerate(dict.fromkeys(text for each in split for text in each))}
    uses = torch.zeros(len(split), len(places))
    for row, each in enumerate(split):
        uses[row, [places[text] for text in each]] = 1
    below, above = (uses @ heads([read[text] for text in places])).chunk(2, dim=1)
    size = torch.exp(-(below + above).clamp(max=DEEPEST))
    lower = (1 - size) * below / (below + above + 1e-6)
    return lower, lower + size


def _log_volume(side: Tensor) -> Tensor:
    return torch.log(SMOOTHING * functional.softplus((side / SMOOTHING).clamp(min=-DEEPEST))).sum(-1)


def _box_loss(heads: Heads, read: Read, nested: Sequence[tuple[str, str]], alike: Sequence[tuple[str, str]]) -> Tensor:
    """Each first prompt is set against every second one in the batch, and a nested pair against its own reverse."""
    pairs, count = [*nested, *alike], len(nested)
    lower, upper = _edges(heads, read, (text for pair in pairs for text in pair))
    volume = _log_volume(upper - lower)
    first, second = volume[0::2], volume[1::2]
    both = _log_volume(torch.minimum(upper[0::2, None], upper[1::2]) - torch.maximum(lower[0::2, None], lower[1::2]))
    # The share of what a first prompt asks that a second one asks too.
    shared = 1 - (second - both) / (0.1 - first[:, None])
    contrast = functional.cross_entropy(8 * shared, torch.arange(len(pairs)))
    outside, reverse = (second - both.diagonal())[:count], (first - both.diagonal())[:count]
    smaller = functional.relu(_MARGIN - (first - second)[:count])
    return 0.5 * contrast + 0.2 * (2.5 * outside + functional.relu(_MARGIN - reverse) + smaller).mean()
