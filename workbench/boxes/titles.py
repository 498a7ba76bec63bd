"""Names a node by the words that set it apart from its parent and from the whole."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from workbench.boxes.tree import Span
from workbench.core.text import abridged, one_line

_SAMPLE = 60
_WORDS = 4
_WORD = re.compile(r"[^\W\d_]{3,20}+(?!['’]t\b)")
_EMPTY = frozenset(
    _WORD.findall(
        "the and for that this with your you are was were from have has its their any should must can will each which "
        "what into about them they also please make sure"
    )
)


def titles(prompts: Sequence[str], spans: Sequence[Span]) -> list[str]:
    """The prompts are in the tree's order."""
    said = [set(_WORD.findall(abridged(prompt, 1_500).casefold())) - _EMPTY for prompt in prompts]
    shares, named = list[dict[str, float]](), []
    for span in spans:
        step = 1 if span.parent is None else 1 + (span.stop - span.start) // _SAMPLE
        sample = said[span.start : span.stop : step]
        own = {word: count / len(sample) for word, count in Counter(w for each in sample for w in each).items()}
        shares.append(own)
        above = shares[span.parent or 0]
        contrast = {
            word: share * math.log(share / (shares[0][word] ** 0.1 * above.get(word, share) ** 0.9))
            for word, share in own.items()
            if share * len(sample) > 1.5
        }
        by_stem: dict[str, str] = {}
        for word in sorted(contrast, key=lambda word: (-contrast[word], word))[: 2 * _WORDS]:
            if contrast[word] > 0.03:
                by_stem.setdefault(word[:5], word)
        named.append(", ".join(list(by_stem.values())[:_WORDS]) or f'like "{one_line(prompts[span.start], 50)}"')
    return named
