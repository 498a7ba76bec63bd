"""What the user has agreed, on this machine, to let a session do. Each demand is a phrase, kept as it was shown."""

import re
from collections.abc import Iterable
from pathlib import Path

from workbench.core import addresses
from workbench.core.machine import home

_PROMPTS = "its prompts"
_SENDING = re.compile(rf"send ({_PROMPTS}|\w+(?:, \w+)*) to (\S+)")
_typed: set[str] = set()  # holds even where the state folder cannot be written
_in_cpython: dict[str, bool] = {}


def of_pool(address: str | None) -> list[str]:
    return [f"work with the Dask cluster at {address}"] if address else []


def of_sending(variables: list[str], place: str) -> str:
    return f"send {', '.join(variables) or _PROMPTS} to {place}"


def missing(demands: Iterable[str]) -> list[str]:
    agreed = {*home.strings("trusted"), *_typed}
    return [demand for demand in demands if not any(_covers(each, demand) for each in agreed)]


def _covers(agreed: str, demand: str) -> bool:
    """To agree that some variables go to a server is to agree that fewer do, and that the prompts do."""
    more, fewer = _SENDING.fullmatch(agreed), _SENDING.fullmatch(demand)
    if not (more and fewer):
        return agreed == demand
    return addresses.public(more[2]) == fewer[2] and set(fewer[1].split(", ")) <= {_PROMPTS, *more[1].split(", ")}


def agree(demands: Iterable[str]) -> None:
    if new := missing(demands):
        _typed.update(new)
        home.write("trusted", [*home.strings("trusted"), *new])


def allows_cpython(session: Path) -> bool:
    """Whether the user asked, on this machine, for this session's code to run in CPython. The file has no say."""
    return _in_cpython.get(key := str(session.resolve()), key in home.strings("cpython"))


def set_cpython(session: Path, is_allowed: bool) -> None:
    """Records whether this session's code may run in CPython on this machine."""
    key = str(session.resolve())
    _in_cpython[key] = is_allowed
    others = [each for each in home.strings("cpython") if each != key]
    home.write("cpython", [*others, key] if is_allowed else others)


def pool_if_agreed(address: str | None) -> str | None:
    """Merely reading someone else's session must not send its texts to a Dask pool that it names."""
    return None if missing(of_pool(address)) else address
