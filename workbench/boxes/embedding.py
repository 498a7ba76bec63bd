"""Turns prompts into boxes."""

import warnings
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from workbench.boxes import reading
from workbench.boxes.geometry import Boxes
from workbench.core.errors import WorkbenchError
from workbench.core.text import counted

SHIPPED = Path(__file__).with_name("heads.safetensors")
_PROMPTS = 1_000
_SENTENCES = 128


def embed_boxes(prompts: Iterable[str], heads: str | Path | None = None) -> Boxes:
    """A box for each prompt. `heads` is a file from `workbench train-boxes`, in place of the shipped one."""
    listed = list(prompts) if isinstance(prompts, Iterable) and not isinstance(prompts, str) else None
    if listed is None or not all(isinstance(each, str) for each in listed):
        raise WorkbenchError("embed_boxes takes a list of strings.", 'Call it as embed_boxes(["Write a story."]).')
    boxes = embed(listed, Path(heads or SHIPPED))
    if boxes.cut:
        warnings.warn(cut_warning(len(boxes.cut)), stacklevel=2)
    return boxes


def cut_warning(count: int) -> str:
    limit = f"at most {reading.LONGEST:,} characters are read, from the two ends"
    return f"Text was cut from {counted(count, 'over-long prompt')}: {limit}."


def embed(prompts: Sequence[str], path: Path = SHIPPED) -> Boxes:
    from workbench.boxes.heads import DIMENSIONS, load

    heads = load(path)
    rows = {prompt: row for row, prompt in enumerate(dict.fromkeys(prompts))}
    distinct, pushes = list(rows), np.zeros((len(rows), 2 * DIMENSIONS), dtype=np.float32)
    cut = {row for prompt, row in rows.items() if len(prompt) > reading.LONGEST}
    for start in range(0, len(distinct), _PROMPTS):
        users: dict[str, list[int]] = {}
        for row, prompt in enumerate(distinct[start : start + _PROMPTS], start):
            for sentence in reading.sentences(prompt):
                users.setdefault(sentence, []).append(row)
        places, read = list(users.values()), reading.read(heads.encoder, list(users))
        while batch := list(islice(read, _SENTENCES)):
            for (at, each), pushed in zip(batch, heads([each for _, each in batch]).numpy(), strict=True):
                pushes[places[at]] += pushed
                cut.update(places[at] if each.cut else ())
    order = [rows[prompt] for prompt in prompts]
    return Boxes(pushes[order], tuple(at for at, row in enumerate(order) if row in cut))
