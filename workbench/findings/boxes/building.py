"""Makes a session's boxes and trees. It loads the encoder and PyTorch, so it is for the worker."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from workbench.boxes import embedding, hierarchy, nesting, reading, sne
from workbench.boxes.geometry import Boxes, Floats
from workbench.boxes.tree import BoxTree, Placed
from workbench.core.records import Case
from workbench.findings import groups, loading
from workbench.findings.boxes import storage
from workbench.modes.boundary import WHOLE
from workbench.store import kept, settings
from workbench.store.file import Store

BATCH = 250
_TALL = 0.6


def pushes(heads: Path, prompts: Sequence[str]) -> list[Floats]:
    return list(embedding.embed(prompts, heads).pushes)


def _fill(store: Store, missing: Sequence[str]) -> None:
    for batch in (missing[start : start + BATCH] for start in range(0, len(missing), BATCH)):
        storage.save_boxes(store, dict(zip(batch, pushes(storage.heads(store), batch), strict=True)))


def boxes_of(store: Store, cases: Sequence[Case]) -> Boxes:
    prompts = [case.prompt for case in cases]
    _fill(store, storage.missing(store, prompts))
    return storage.boxes(store, prompts) or Boxes(np.zeros((0, 2), dtype=np.float32))


def specific_first(store: Store, cases: Sequence[Case]) -> list[Case]:
    return [cases[at] for at in np.argsort(boxes_of(store, cases).log_volume, kind="stable")]


def in_memory(store: Store) -> Store:
    """A copy of the session with its map up to date. The store that is given is closed."""
    copy = store.scratch()
    groups.refresh(copy)
    _fill(copy, storage.unboxed(copy))
    for source in storage.stale(copy):
        kept.BOX_TREES.put(copy, prepared(copy, source)(), source)
    return copy


def prepared(store: Store, source: str) -> Callable[[], BoxTree]:
    """A function that makes the source's tree. The session is read now, so the slow part can run in any thread."""
    mark, seed = storage.mark(store, source), settings.running(store).seed
    if source not in settings.families(store):
        cases = storage.parents(store, source)
        return partial(_of_data, mark, cases, boxes_of(store, cases), seed)
    found = storage.ruled(store, source)
    if not found:
        return partial(BoxTree, mark, [Placed(None, 0, 0)])
    boundaries = [mode.boundary for mode in found]
    covered = np.array([*map(loading.population(store, source).covers, [WHOLE, *boundaries])], dtype=float)
    parents = nesting.parents([each.expression or "" for each in boundaries])
    meets = np.log((covered @ covered.T + 0.5) / (covered.shape[1] + 0.5))
    nodes = [Placed(None, 0, 0)] + [
        Placed(0 if parent is None else parent + 1, 0, 0, log_volume=meets[at, at], mode=mode.id)
        for at, (mode, parent) in enumerate(zip(found, parents, strict=True), 1)
    ]
    return lambda: BoxTree(mark, _laid_out(nodes, lambda rows: (meets[rows, rows], meets[np.ix_(rows, rows)]), seed))


def _of_data(mark: str, cases: Sequence[Case], boxes: Boxes, seed: int) -> BoxTree:
    order, spans = hierarchy.tree(hierarchy.merges(boxes))
    spans = spans if len(cases) >= hierarchy.FEWEST else spans[:1]
    ordered = Boxes(boxes.pushes[order])
    usual = hierarchy.typical(ordered, spans)
    nodes = [
        Placed(span.parent, span.start, span.stop, log_volume=round(volume, 2), general=general)
        for span, volume, general in zip(
            spans, usual.log_volume.tolist(), hierarchy.more_general(ordered, spans), strict=True
        )
    ]
    return BoxTree(
        mark,
        _laid_out(nodes, partial(sne.siblings, usual), seed),
        [cases[at].id for at in order],
        ordered.log_volume.round(2).tolist(),
        sum(len(case.prompt) > reading.LONGEST for case in cases),
    )


def _laid_out(nodes: Sequence[Placed], siblings: Callable[[list[int]], sne.Siblings], seed: int) -> list[Placed]:
    groups, placed = sne.children([node.parent for node in nodes]), list(nodes)
    for rows, rects in zip(groups, sne.lay_out([siblings(rows) for rows in groups], seed), strict=True):
        # Siblings tend to stand side by side, so those in a tall parent are turned.
        shape, above = 1.0, nodes[rows[0]].parent
        while above is not None:
            shape, above = shape * placed[above].rect[2] / placed[above].rect[3], nodes[above].parent
        for at, (x, y, width, height) in zip(rows, rects, strict=True):
            placed[at] = replace(nodes[at], rect=(x, y, width, height) if shape > _TALL else (y, x, height, width))
    return placed
