"""What the user has agreed, on this machine, to let a session do. Each demand is a phrase, kept as it was shown."""

from collections.abc import Iterable

from workbench.core import home

_typed: set[str] = set()  # holds even where the state folder cannot be written


def of_cluster(address: str | None) -> list[str]:
    return [f"work with the Dask cluster at {address}"] if address else []


def missing(demands: Iterable[str]) -> list[str]:
    agreed = {*home.strings("trusted"), *_typed}
    return [demand for demand in demands if demand not in agreed]


def agree(demands: Iterable[str]) -> None:
    if new := missing(demands):
        _typed.update(new)
        home.write("trusted", [*home.strings("trusted"), *new])
