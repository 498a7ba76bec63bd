"""Actions and their keys. The key line, the help, the palette and the docs all read them from here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., None])
_known: dict[type[Any], tuple[Action, ...]] = {}


@dataclass(frozen=True)
class Action:
    id: str  # what the config file remaps, as in `cases.confirm`
    keys: tuple[str, ...]  # characters, or Textual's names such as `enter`; none for one that is only in the palette
    hint: str  # a word for the key line; empty to leave it out
    help: str
    method: str

    def bound(self, remapped: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(remapped[self.id].split()) if self.id in remapped else self.keys


def action(keys: str, hint: str = "") -> Callable[[F], F]:
    """Makes a method an action. Its docstring is its help."""

    def mark(method: F) -> F:
        vars(method)["action"] = (tuple(keys.split()), hint)
        return method

    return mark


def actions_of(owner: type[Any]) -> tuple[Action, ...]:
    if owner not in _known:
        _known[owner] = _declared_by(owner)
    return _known[owner]


def _declared_by(owner: type[Any]) -> tuple[Action, ...]:
    def declared() -> Iterator[Action]:
        for each in owner.__mro__:
            for name, method in vars(each).items():
                if callable(method) and (mark := getattr(method, "__dict__", {}).get("action")):
                    yield Action(f"{vars(each)['scope']}.{name}", mark[0], mark[1], method.__doc__ or "", name)

    return tuple({each.method: each for each in reversed(list(declared()))}.values())[::-1]


def shown(key: str) -> str:
    return {"escape": "Esc", "pagedown": "PgDn", "pageup": "PgUp"}.get(key, key.capitalize() if len(key) > 1 else key)
