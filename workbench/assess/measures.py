"""What one probe's replies say about how sure and how steady the target is."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import combinations
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from workbench.core.records import Result
from workbench.core.statistics import stats
from workbench.core.text import jaccard
from workbench.signs.behaviour import answer_of, confidence

_LONGEST = 1_000


def _outline(text: str) -> str:
    """A reply's form without its content: each word is `w` and each number `0`, and punctuation and lines stay."""
    return re.sub(r" +", "", re.sub(r"[^\W\d]+", "w", re.sub(r"\d+(?:[.,]\d+)*", "0", text[:_LONGEST].strip())))


def structural(a: str, b: str) -> float:
    return SequenceMatcher(None, _outline(a), _outline(b), autojunk=False).ratio()


def _between(texts: Sequence[str], likeness: Callable[[str, str], float]) -> float:
    return fmean(likeness(a, b) for a, b in combinations(texts, 2))


def uncertainty(samples: Sequence[Result]) -> float:
    """The entropy of the answers: 0 when they agree, and 1 when all differ."""
    return stats.answer_entropy(map(answer_of, samples)) / math.log2(len(samples))


def of_probe(
    first: Result, samples: Sequence[Result], vectors: NDArray[np.float32], logprobs: bool
) -> dict[str, float]:
    """`vectors` are the samples' unit embeddings."""
    texts = [each.reply.text for each in samples]
    modal = max(Counter(map(answer_of, samples)).values()) / len(samples)
    return {
        "jaccard": _between(texts, jaccard),
        "semantic": float(np.clip(vectors @ vectors.T, 0, 1)[np.triu_indices(len(texts), 1)].mean()),
        "structural": _between(texts, structural),
        "confidence": confidence(first.reply.tokens) if logprobs and first.reply.tokens else modal,
        "uncertainty": uncertainty(samples),
    }
