"""The blocking half of a local model: turns requests into rows, and finished rows into replies."""

from collections.abc import Mapping

import torch
from jinja2 import TemplateError

from workbench.core.asking import Request
from workbench.core.records import Reply, digest
from workbench.core.settings import ModelSettings
from workbench.models.decoding import Row
from workbench.models.loading import prompt_ids
from workbench.models.tuning import start

DEFAULT_MAX_TOKENS = 256


class Engine:
    def __init__(self, settings: ModelSettings, seed: int) -> None:
        self._settings = settings
        self._seed = seed
        self._loaded, self._batch = start(settings.name)
        self._rows: dict[int, Row] = {}

    @torch.inference_mode()
    def step(self, requests: Mapping[int, Request]) -> dict[int, Reply]:
        """Works on the numbered requests, forgets any others, and gives the replies that are now complete."""
        begun = {number: self._rows.get(number) or self._begin(request) for number, request in requests.items()}
        replies = {number: each for number, each in begun.items() if isinstance(each, Reply)}
        self._rows = {number: each for number, each in begun.items() if isinstance(each, Row)}
        if self._rows:
            self._batch.step(list(self._rows.values()))
        return replies | {number: row.reply() for number, row in self._rows.items() if row.finish_reason}

    def _begin(self, request: Request) -> Row | Reply:
        loaded, settings = self._loaded, self._settings
        if request.tools and "tool" not in str(loaded.tokenizer.chat_template):
            return _rejected("The model has no chat template that can show it tools.")
        try:
            prompt = prompt_ids(loaded, settings.system, request.messages, request.tools)
        except (TemplateError, TypeError, ValueError) as error:
            return _rejected(f"The model's chat template refused the conversation: {error}")
        limit = settings.max_tokens or DEFAULT_MAX_TOKENS
        if window := loaded.window:
            if len(prompt) >= window:
                return _rejected(f"The prompt has {len(prompt):,} tokens, and the context window holds {window:,}.")
            limit = min(limit, window - len(prompt))
        seed = int(digest(self._seed, prompt, request.repeat), 16)
        return Row(loaded, prompt, limit, settings.temperature or 0.0, seed, request.logprobs)


def _rejected(reason: str) -> Reply:
    return Reply("", finish_reason="rejected", reasoning=reason, cost=0.0)
