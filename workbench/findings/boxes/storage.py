"""What a session keeps: a box for each prompt, and a tree for each source. Neither holds text or verdicts."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from workbench.boxes.embedding import SHIPPED
from workbench.boxes.geometry import Boxes, Floats
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, digest, originals
from workbench.modes.mode import Mode
from workbench.store import kept, modes, settings, vectors
from workbench.store.cases import results
from workbench.store.file import Store


def sources(store: Store) -> list[str]:
    return [*results.data_sets(store), *settings.families(store)]


def parents(store: Store, source: str) -> list[Case]:
    """A data set's cases, asked or not. A reworded one counts with its parent."""
    return originals(results.cases(store, source))


def ruled(store: Store, family: str) -> list[Mode]:
    """The family's modes of failure that have not been rejected, oldest first."""
    found = [m for m in modes.every(store) if m.family == family and m.status != "rejected"]
    return sorted((mode for mode in found if mode.counts == "fail"), key=lambda mode: mode.id)


def mark(store: Store, source: str) -> str:
    """A hash of all that the source's tree is made from."""
    if source in settings.families(store):
        return digest([(mode.id, mode.boundary.expression) for mode in ruled(store, source)])
    return digest(_heads_hash(store), [case.id for case in parents(store, source)])


def stale(store: Store) -> list[str]:
    """The sources that have no tree, or one that was made from other cases or modes."""
    return [
        each
        for each in sources(store)
        if not (made := kept.BOX_TREES.get(store, each)) or made.mark != mark(store, each)
    ]


def heads(store: Store) -> Path:
    return Path(kept.BOX_HEADS.get(store).path or SHIPPED)


def use_heads(store: Store, path: Path | None) -> None:
    """Sets the heads, and keeps their hash so that the map can still be read on a machine that lacks the file."""
    if path and not path.is_file():
        raise WorkbenchError(f"There is no file {path}.", "Give one that `workbench train-boxes` wrote.")
    kept.BOX_HEADS.put(store, kept.OwnHeads(str(path.resolve()), _hash(path)) if path else kept.OwnHeads())


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def _heads_hash(store: Store) -> str:
    return kept.BOX_HEADS.get(store).hash or _hash(SHIPPED)


def _keys(store: Store, prompts: Sequence[str]) -> list[str]:
    made_by = _heads_hash(store)
    return [digest("box", made_by, prompt) for prompt in prompts]


def missing(store: Store, prompts: Sequence[str]) -> list[str]:
    cached = vectors.cached(store, keys := _keys(store, prompts))
    return list(dict.fromkeys(prompt for prompt, key in zip(prompts, keys, strict=True) if key not in cached))


def unboxed(store: Store) -> list[str]:
    """The data sets' prompts that have no box. A compact copy of a session keeps its trees, but not its boxes."""
    return missing(store, [case.prompt for source in results.data_sets(store) for case in parents(store, source)])


def save_boxes(store: Store, pushes: Mapping[str, Floats]) -> None:
    rows = (row.astype("<f2").tobytes() for row in pushes.values())
    vectors.keep(store, dict(zip(_keys(store, list(pushes)), rows, strict=True)))


def boxes(store: Store, prompts: Sequence[str]) -> Boxes | None:
    """The prompts' boxes, or None until every one of them has its own."""
    cached = vectors.cached(store, keys := _keys(store, prompts))
    if not keys or not set(keys) <= set(cached):
        return None
    return Boxes(np.frombuffer(b"".join(cached[key] for key in keys), "<f2").reshape(len(keys), -1).astype(np.float32))
