"""The trained heads. Every token pushes in some walls of the unit cube: one head says how far, and one says which."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from workbench.boxes.reading import Sentence
from workbench.core.errors import WorkbenchError

DIMENSIONS = 256
PER_CONSTRAINT = 3.0  # the nats by which one demand shrinks a box
_HIDDEN = 128


class Heads(nn.Module):
    def __init__(self, encoder: str, width: int) -> None:
        """`width` is that of a token's features."""
        super().__init__()
        self.encoder = encoder
        self.drop = nn.Dropout(0.2)
        self.token, self.sentence = nn.Linear(width, _HIDDEN), nn.Linear(width, _HIDDEN)
        self.size = nn.Linear(_HIDDEN, 1)
        self.gate = nn.Sequential(nn.Linear(width, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, 1))
        self.centre = nn.Linear(width, 2 * DIMENSIONS)

    def sizes(self, features: Tensor, owner: Tensor, count: int) -> tuple[Tensor, Tensor]:
        """The constraints that each token carries, and for each sentence the logit that it asks for anything."""
        lengths = torch.bincount(owner, minlength=count).clamp(min=1)[:, None]
        mean = self.drop(features.new_zeros(count, features.shape[1]).index_add(0, owner, features) / lengths)
        hidden = nn.functional.gelu(self.token(features) + self.sentence(mean)[owner])
        return nn.functional.softplus(self.size(self.drop(hidden))[:, 0] - 2), self.gate(mean)[:, 0]

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        """How far each sentence pushes in each wall."""
        features, owner = joined(sentences)
        carried, asks = self.sizes(features, owner, len(sentences))
        amount = PER_CONSTRAINT * carried * torch.sigmoid(asks)[owner]
        pushes = amount[:, None] * torch.softmax(self.centre(features), dim=1)
        return pushes.new_zeros(len(sentences), 2 * DIMENSIONS).index_add(0, owner, pushes)

    def as_bytes(self) -> bytes:
        return save({name: each.half() for name, each in self.state_dict().items()}, {"encoder": self.encoder})


def joined(sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
    """All the tokens' features, and the sentence that each belongs to."""
    owner = torch.repeat_interleave(torch.tensor([len(each.starts) for each in sentences]))
    return torch.cat([each.features for each in sentences]).float(), owner


def load(path: Path) -> Heads:
    try:
        return _load(path, path.stat().st_mtime_ns)
    except (OSError, SafetensorError, KeyError, RuntimeError, IndexError) as error:
        raise WorkbenchError(
            f"{path} cannot be read as box heads ({type(error).__name__}).",
            "Give a file that `workbench train-boxes` wrote.",
        ) from None


@lru_cache(maxsize=2)
def _load(path: Path, changed: int) -> Heads:
    with safe_open(path, "pt") as file:
        weights = {name: file.get_tensor(name).float() for name in file.keys()}  # noqa: SIM118 - it is no dict
        heads = Heads((file.metadata() or {})["encoder"], weights["centre.weight"].shape[1])
    heads.load_state_dict(weights)
    return heads.eval().requires_grad_(False)
