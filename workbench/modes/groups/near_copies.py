"""Finds the prompts that are near-copies of one another, or that share a passage, from their text alone.

Only rare words and pairs of words count. What many prompts hold is a template or an instruction, and links none.
"""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, takewhile

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from workbench.core.text import abridged

Indices = NDArray[np.intp]
_READ = 4_000  # characters of each prompt
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # in these scripts each character stands for a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_NUMBER = re.compile(r"\d+")
_LARGEST, _LARGEST_SHARE, _SMALL = 64, 0.1, 8  # text in more prompts than this is a template
_ALIKE = (0.45, 0.6, 0.8, 0.95)  # the share of rare terms that makes a link, raised wherever links only form a chain
_PASSAGE, _PASSAGE_SHARE = 50, 0.25  # rare terms in common
_SLIGHT = 6  # with fewer in common, a shared number may be all there is
_DENSE = 0.3
_FILLINGS, _SHORT, _SLOT = 6, 30, 3  # so many texts of so many words, that differ in so many, fill a template
_BLOCK = 2_000


def labels(texts: Sequence[str]) -> Indices:
    """For each text, the place of the first one in its group."""
    texts = [abridged(text, _READ).casefold() for text in texts]
    largest = min(len(texts) // 2, int(np.clip(_LARGEST_SHARE * len(texts), _SMALL, _LARGEST)))
    found = np.arange(len(texts))
    if not (links := list(_links(texts, largest))):
        return found
    first, second, likeness = map(np.array, zip(*links, strict=True))
    for least in _ALIKE:
        first, second, likeness = (each[likeness >= least] for each in (first, second, likeness))
        part = _connected(len(texts), first, second)
        sizes, joins = (np.bincount(each, minlength=len(texts)) for each in (part, part[first]))
        is_group = (sizes > 1) & (sizes <= largest) & (joins >= _DENSE * sizes * (sizes - 1) / 2)
        found = np.where(is_group[part], part, found)
        first, second, likeness = (each[~is_group[part[first]]] for each in (first, second, likeness))
    order, sizes = np.argsort(found, kind="stable"), np.bincount(found)
    for end, size in zip(sizes.cumsum()[sizes >= _FILLINGS], sizes[sizes >= _FILLINGS], strict=True):
        members = order[end - size : end]
        if _fill_a_slot([texts[at].split() for at in members]):
            found[members] = members
    return found


def _fill_a_slot(texts: Sequence[list[str]]) -> bool:
    """Whether these are one short sentence, each with other words in the same gap. A remark after it is no gap."""
    start, end = (_shared_start([words[::step] for words in texts]) for step in (1, -1))
    fillers = [words[start : len(words) - end] for words in texts]
    if not start or start + end > _SHORT or not texts[0][start - 1][-1].isalnum():
        return False
    are_words = all(0 < len(each) <= _SLOT and "".join(each).rstrip(".?!").isalpha() for each in fillers)
    return are_words and len({tuple(each) for each in fillers}) == len(texts)


def _shared_start(texts: Sequence[list[str]]) -> int:
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))))


def joined(*labellings: Sequence[int]) -> list[int]:
    """The labels of the groups that these labellings make together."""
    size = len(labellings[0])
    return [int(each) for each in _connected(size, np.tile(np.arange(size), len(labellings)), np.hstack(labellings))]


def _connected(size: int, first: Indices, second: Indices) -> Indices:
    """For each of `size` places, the earliest one that these links lead to."""
    graph = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    part = connected_components(graph, directed=False)[1]
    earliest: Indices = np.unique(part, return_index=True)[1][part]
    return earliest


def _rare_terms(texts: Sequence[str], largest: int) -> sparse.csr_array:
    """For each text, which it holds of the words and pairs of words that at most `largest` texts hold."""
    vocabulary: dict[str, int] = defaultdict(count(1).__next__)
    numbered, lengths = array("q"), []
    for text in texts:
        lengths.append(len(found := _WORD.findall(text)))
        numbered.extend(map(vocabulary.__getitem__, found))
    words, owners = np.asarray(numbered), np.repeat(np.arange(len(texts), dtype=np.int32), lengths)
    is_pair = owners[:-1] == owners[1:]
    _, pairs = np.unique((words[:-1] << 32 | words[1:])[is_pair], return_inverse=True)
    held = np.concatenate([owners, owners[1:][is_pair]]), np.concatenate([words, pairs + len(vocabulary) + 1])
    shape = len(texts), int(held[1].max(initial=0)) + 1
    terms = sparse.csr_array((np.ones(len(held[0]), dtype=bool), held), shape=shape).astype(np.int32)
    terms.data[np.bincount(terms.indices)[terms.indices] > largest] = 0
    terms.eliminate_zeros()
    return terms


def _links(texts: Sequence[str], largest: int) -> Iterator[tuple[int, int, float]]:
    """Each pair that is alike, with the share of the shorter one's rare terms that the other holds too."""
    terms = _rare_terms(texts, largest)
    sizes, by_term = terms.sum(axis=1), terms.T.tocsr()
    numbers = cache(lambda at: set(_NUMBER.findall(texts[at])))
    for start in range(0, len(texts), _BLOCK):
        pairs = (terms[start : start + _BLOCK] @ by_term).tocoo()
        first, second, shared = pairs.row + start, pairs.col, pairs.data
        likeness = shared / np.minimum(sizes[first], sizes[second])
        is_passage = (shared >= _PASSAGE) & (likeness >= _PASSAGE_SHARE)
        for at in np.flatnonzero((first < second) & (is_passage | (likeness >= _ALIKE[0]))):
            a, b = int(first[at]), int(second[at])
            if is_passage[at] or _same_values(numbers(a), numbers(b), shared[at] < _SLIGHT):
                yield a, b, max(_ALIKE[0], float(likeness[at]))


def _same_values(first: set[str], second: set[str], is_slight: bool) -> bool:
    """Whether two texts hold the same numbers, unlike two fillings of a template. One more may number the copy."""
    differing = min(len(first - second), len(second - first))
    return differing == 0 or (differing == 1 and (not is_slight or len(first & second) > 1))
