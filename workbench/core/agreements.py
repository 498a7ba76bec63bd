"""What the user has agreed, on this machine, to let a session do. Each demand is a phrase, kept as it was shown."""

from collections.abc import Iterable
from pathlib import Path

from workbench.core import home

_typed: set[str] = set()  # holds even where the state folder cannot be written
_in_cpython: dict[str, bool] = {}


def of_cluster(address: str | None) -> list[str]:
    return [f"work with the Dask cluster at {address}"] if address else []


def missing(demands: Iterable[str]) -> list[str]:
    agreed = {*home.strings("trusted"), *_typed}
    return [demand for demand in demands if demand not in agreed]


def agree(demands: Iterable[str]) -> None:
    if new := missing(demands):
        _typed.update(new)
        home.write("trusted", [*home.strings("trusted"), *new])


def allows_cpython(session: Path) -> bool:
    """Whether the user asked, on this machine, for this session's code to run in CPython. The file has no say."""
    return _in_cpython.get(key := str(session.resolve()), key in home.strings("cpython"))


def set_cpython(session: Path, is_allowed: bool) -> None:
    key = str(session.resolve())
    _in_cpython[key] = is_allowed
    others = [each for each in home.strings("cpython") if each != key]
    home.write("cpython", [*others, key] if is_allowed else others)


def cluster_if_agreed(address: str | None) -> str | None:
    """Merely reading someone else's session must not send its texts to a cluster that it names."""
    return None if missing(of_cluster(address)) else address
