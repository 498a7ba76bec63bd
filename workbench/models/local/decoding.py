"""One reply in the making: how its tokens are chosen, when it ends, and what it then says."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch

from workbench.core.records import Reply, Token
from workbench.models.local.loading import Loaded

TOP = 5


@dataclass(eq=False)
class Row:
    loaded: Loaded
    prompt: list[int]
    limit: int
    temperature: float
    seed: int
    logprobs: bool
    output: list[int] = field(default_factory=list)
    finish_reason: str | None = None
    _scores: list[tuple[float, tuple[float, ...]]] = field(default_factory=list)
    _started: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        # A generator of its own keeps a sample independent of the rest of the batch.
        self._random = torch.Generator().manual_seed(self.seed)
        self._end_ids = self.loaded.end_ids

    @property
    def ids(self) -> list[int]:
        return self.prompt + self.output

    def advance(self, logits: torch.Tensor) -> int:
        """Chooses the next token from its logits, which are on the CPU."""
        token = self._choose(logits)
        if token in self._end_ids:
            self.finish_reason = "stop"
            return token
        self.output.append(token)
        if self.logprobs:
            scores = logits.log_softmax(-1)
            self._scores.append((float(scores[token]), tuple(scores.topk(TOP).values.tolist())))
        if not self.loaded.chats and "\n" in self.loaded.decode(self.output).lstrip():
            self.finish_reason = "stop"
        elif len(self.output) >= self.limit:
            self.finish_reason = "length"
        return token

    def reply(self) -> Reply:
        written = self.loaded.decode(self.output)
        text = written if self.loaded.chats else written.lstrip().partition("\n")[0].rstrip()
        return Reply(
            text,
            finish_reason=self.finish_reason or "length",
            input_tokens=len(self.prompt),
            output_tokens=len(self.output),
            cost=0.0,
            seconds=time.monotonic() - self._started,
            tokens=self._tokens(written, text),
        )

    def _choose(self, logits: torch.Tensor) -> int:
        if self.temperature <= 0:
            return int(logits.numpy().argmax())
        chances = ((logits - logits.max()) / self.temperature).softmax(-1)
        return int(torch.multinomial(chances, 1, generator=self._random))

    def _tokens(self, written: str, text: str) -> tuple[Token, ...]:
        """Cuts the text at its tokens. A character that spans several of them belongs to the last."""
        skipped = written.index(text)
        tokens = []
        start = 0
        for count, (logprob, top) in enumerate(self._scores, 1):
            settled = shared_length(written, self.loaded.decode(self.output[:count]))
            end = max(start, settled - skipped)
            tokens.append(Token(text[start:end], logprob, top))
            start = end
        return tuple(tokens)


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    """The length of the prefix that two sequences have in common."""
    differences = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
