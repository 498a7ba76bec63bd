"""Box-SNE: lays out each node's children as rectangles inside it.

Their neighbours by intersection and by entailment match those of the boxes, and their areas keep the order of volumes.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from workbench.boxes.geometry import Boxes

Rect = tuple[float, float, float, float]  # left, top, width and height, as shares of the parent's
Siblings = tuple[NDArray[np.float64], NDArray[np.float64]]  # their log-volumes, and those of their intersections
_FILL, _CROWDED_FILL = 0.78, 0.58
_LARGEST = 1.6  # times the area of the smallest sibling
_GUMBEL = 0.12  # rectangles are kept apart to be readable, so it is their smoothed edges that meet
_STEPS, _STARTS = 200, 6
_UPRIGHT = 0.05  # a terminal has fewer rows than columns, so siblings had better stand side by side
_CROWDING = 400.0


def siblings(boxes: Boxes, rows: Sequence[int]) -> Siblings:
    places = np.array(rows)
    return boxes.log_volume[places], np.array([boxes.log_intersection(row, places) for row in rows])


def children(parents: Sequence[int | None]) -> list[list[int]]:
    grouped = defaultdict(list)
    for at, parent in enumerate(parents):
        grouped[parent].append(at)
    return [rows for parent, rows in grouped.items() if parent is not None]


def lay_out(groups: Sequence[Siblings], seed: int = 0) -> list[list[Rect]]:
    """Groups of one size are fitted together."""
    placed: dict[int, list[Rect]] = {}
    for size in {len(volumes) for volumes, _ in groups}:
        alike = [at for at, (volumes, _) in enumerate(groups) if len(volumes) == size]
        volumes, meets = (torch.tensor(np.array([groups[at][part] for at in alike])).float() for part in (0, 1))
        for at, rects in zip(alike, _fit(volumes, meets, seed).tolist(), strict=True):
            placed[at] = [(round(x, 4), round(y, 4), round(w, 4), round(h, 4)) for x, y, w, h in rects]
    return [placed[at] for at in range(len(groups))]


def _neighbours(volumes: Tensor, meets: Tensor, standardise: bool = False) -> Tensor:
    """For each box, log-probabilities over the others: by intersection beyond chance, and by entailment."""
    scores = torch.stack([meets - volumes[:, :, None] - volumes[:, None, :], meets - volumes[:, :, None]])
    own = torch.eye(meets.shape[-1], dtype=torch.bool)
    if standardise:
        scores = 2 * scores / (scores[..., ~own].std(dim=-1)[..., None, None] + 1e-6)
    return scores.masked_fill(own, -1e9).log_softmax(dim=-1)


def _fit(volumes: Tensor, meets: Tensor, seed: int) -> Tensor:
    groups, count = volumes.shape
    if count == 1:
        return torch.tensor([0.1, 0.0, 0.8, 1.0]).expand(groups, 1, 4)
    volumes, meets = volumes.repeat(_STARTS, 1), meets.repeat(_STARTS, 1, 1)
    spread = volumes - volumes.amin(dim=1, keepdim=True)
    area = _LARGEST ** (spread / spread.amax(dim=1, keepdim=True).clamp(min=2))
    area = max(_CROWDED_FILL, _FILL - 0.03 * (count - 2)) * area / area.sum(dim=1, keepdim=True)
    wanted, apart = _neighbours(volumes, meets, standardise=True).exp(), 1 - torch.eye(count)
    free = (0.5 * torch.randn(*volumes.shape, 3, generator=torch.Generator().manual_seed(seed))).requires_grad_()
    optimiser, softness = torch.optim.Adam([free]), _GUMBEL * 2 / count**0.5
    for step in range(_STEPS):
        stretch = torch.tanh(free[..., 2]) * (-0.5 * torch.log(area / 0.98)).clamp(max=min(0.6, 2.5 / count))
        size = area.sqrt()[..., None] * torch.stack([stretch, -stretch], dim=-1).exp()
        centre = size / 2 + (1 - size) * torch.sigmoid(free[..., :2])
        reach, distance = (size[:, :, None] + size[:, None]) / 2, (centre[:, :, None] - centre[:, None]).abs()
        smooth = torch.log(softness * torch.nn.functional.softplus((reach - distance) / softness) + 1e-20).sum(dim=-1)
        mismatch = -(wanted * _neighbours(area.log(), smooth)).sum(dim=(0, 2, 3))
        overlap = (((reach - distance).amin(dim=-1) + 0.01).relu() * apart).sum(dim=(1, 2))
        loss = mismatch + _CROWDING * (step / _STEPS) ** 2 * overlap + _UPRIGHT * stretch.sum(dim=1)
        optimiser.zero_grad()
        optimiser.param_groups[0]["lr"] = 0.25 * (1.01 - step / _STEPS)
        loss.sum().backward()
        optimiser.step()
    # Whatever overlap is left goes by shrinking all the siblings alike, which keeps the order of their areas.
    size = size * ((distance / reach).amax(dim=-1) + torch.eye(count)).amin(dim=(1, 2)).clamp(0.5, 1)[:, None, None]
    best = loss.view(_STARTS, groups).argmin(dim=0) * groups + torch.arange(groups)
    return torch.cat([centre - size / 2, size], dim=-1)[best].detach()
