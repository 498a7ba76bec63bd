"""Functions that other packages offer through entry points."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from workbench.core.errors import WorkbenchError

PluginKind = Literal["checkers", "readers"]


@cache
def installed(kind: PluginKind) -> dict[str, EntryPoint]:
    """The plug-ins of a kind by name, none of them loaded yet."""
    return {each.name: each for each in entry_points(group=f"workbench.{kind}")}


def load(kind: PluginKind, name: str) -> Callable[..., Any]:
    try:
        function: Callable[..., Any] = installed(kind)[name].load()
    except Exception as error:  # noqa: BLE001 - importing runs another package's code
        raise broken(kind, name, error) from None
    return function


def broken(kind: PluginKind, name: str, error: Exception) -> WorkbenchError:
    cause = f"The plug-in {name} ({installed(kind)[name].value}) raised {type(error).__name__}: {error}."
    return WorkbenchError(cause, "Mend it, or uninstall its package.")
