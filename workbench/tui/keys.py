"""Actions and their keys. The key line, the help, the palette and the docs all read them from here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from workbench.core.errors import WorkbenchError


@dataclass(frozen=True)
class Action:
    keys: tuple[str, ...]  # characters, or Textual's names such as `enter`; none for one that is only in the palette
    help: str
    run: Callable[[Any], Any]  # takes its owner, and gives a message
    hint: str = ""  # a word for the key line; empty to leave it out
    id: str = ""  # what the config file remaps, as in `cases.confirm`

    @property
    def name(self) -> str:
        return self.id.partition(".")[2]

    def bound(self, remapped: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(remapped[self.id].split()) if self.id in remapped else self.keys


def bind(keys: str, help: str, does: Callable[[Any], Any] | object, hint: str = "") -> Action:
    """An action that sends this message, or else calls this function of its owner."""
    return Action(tuple(keys.split()), help, does if callable(does) else lambda _: does, hint)


def action(keys: str, hint: str = "") -> Callable[[Callable[[Any], Any]], Action]:
    """Makes a method an action. Its docstring is its help."""
    return lambda method: bind(keys, method.__doc__ or "", method, hint)


def bind_row(keys: str, help: str, does: Callable[[Any, Any], Any], hint: str = "") -> Action:
    """An action that calls this function of a view and what is `selected` in it. With no row, `no_row` is said."""

    def run(view: Any) -> Any:
        if (empty := view.current is None or view.card is None) and view.no_row:
            raise WorkbenchError(view.no_row)
        return None if empty else does(view, view.selected)

    return bind(keys, help, run, hint)


def row_action(keys: str, hint: str = "") -> Callable[[Callable[[Any, Any], Any]], Action]:
    """Makes a view's method an action on its current row. Its docstring is its help."""
    return lambda method: bind_row(keys, method.__doc__ or "", method, hint)


@cache
def actions_of(owner: Any) -> tuple[Action, ...]:
    """The actions that a class declares, in order, with their ids."""
    declared = vars(owner).items()
    return tuple(replace(each, id=f"{owner.scope}.{name}") for name, each in declared if isinstance(each, Action))


def shown(key: str) -> str:
    return {"escape": "Esc", "pagedown": "PgDn", "pageup": "PgUp"}.get(key, key.capitalize() if len(key) > 1 else key)
