"""The record of a change to the target, and of what its test showed."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from workbench.core.settings import ModelSettings

RemedyOutcome = Literal["fixed", "improved", "harms", "none"]


@dataclass(frozen=True)
class Change:
    """A change to the target, which adds to its settings and so can be combined with others."""

    words: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # `instruction` follows the system prompt

    def applied(self, model: ModelSettings) -> ModelSettings:
        """The model with this change made. Its instruction, examples, routes and request fields add to its own."""
        new = dict(self.settings)
        model = model.changed({name: new[name] for name in ("model", "base_urls") if name in new})
        old = model.dump()
        if instruction := new.pop("instruction", None):
            new["system"] = "\n\n".join(filter(None, (new.get("system", model.system), instruction)))
        new |= {name: [*old[name], *new[name]] for name in ("examples", "routes") if name in new}
        new |= {"extra_body": {**model.extra_body, **new["extra_body"]}} if "extra_body" in new else {}
        return ModelSettings.load(old | new).validated()

    def __add__(self, other: Change) -> Change:
        joined = {**self.settings, **other.settings}
        for name in self.settings.keys() & other.settings.keys():
            first, second = self.settings[name], other.settings[name]
            if name == "instruction" and first != second:
                joined[name] = f"{first}\n\n{second}"
            elif name in ("examples", "routes"):
                joined[name] = [*first, *second]
            elif name in ("extra_body", "max_tokens"):
                joined[name] = first | second if name == "extra_body" else max(first, second)
        return Change(f"{self.words}, with {other.words}" if self.words != other.words else self.words, joined)


@dataclass(frozen=True)
class Remedy:
    modes: tuple[int, ...]  # more than one for a combination
    change: Change
    outcome: RemedyOutcome
    summary: str
    figures: Mapping[str, Any] = field(default_factory=dict)
    route_of: int | None = None  # the remedy that this one applies only where the mode's rule holds
    run: int | None = None
    id: int = 0
    obstacle: str = ""  # why nobody could deploy it

    @property
    def works(self) -> bool:
        return self.outcome in ("fixed", "improved") and not self.obstacle
