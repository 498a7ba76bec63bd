"""The families that a session holds."""

from collections.abc import Iterable
from functools import cache

from workbench.core.errors import WorkbenchError
from workbench.core.provenance import Lifting
from workbench.families import draws, family_files
from workbench.families.family import Family
from workbench.store import notebook, settings
from workbench.store.cases import results
from workbench.store.file import Store


@cache
def _parsed(toml: str) -> Family:
    return family_files.parse(toml, "The session")[0]


def declared(store: Store) -> dict[str, Family]:
    return {name: _parsed(stored.toml) for name, stored in settings.families(store).items()}


def current(store: Store, name: str) -> Family:
    """The family at the difficulty that the search has raised it to."""
    stored = settings.families(store)
    if name not in stored:
        listed = f"It has {', '.join(stored)}." if stored else "It has none; add some with `probe --family FILE`."
        raise WorkbenchError(f"The session has no family named {name!r}.", listed)
    return _parsed(stored[name].toml).escalated(stored[name].level)


def add(store: Store, families: Iterable[Family], lifting: Lifting | None = None) -> None:
    """Stores the families. One may change its ranges or wording, but other names would orphan its cases and rules."""
    before = declared(store)
    with store.writing():
        for family in families:
            old = before.get(family.name)
            is_renamed = old and not set(family.names) <= set(old.names)
            if is_renamed and next(results.first_results(store, family.name), None):
                raise WorkbenchError(
                    f"The session has cases from a family named {family.name!r} with other parameters.",
                    "Give the new one another name.",
                )
            settings.put_family(store, family.name, family_files.dump([family]), lifting)
            if old and old != family:
                notebook.log(store, "family", f"Changed the family {family.name}")


def checked(names: Iterable[str]) -> list[Family]:
    """The named families, each shown to give cases."""
    families = family_files.find(list(names))
    for family in families:
        draws.try_out(family)
    return families


def edit(store: Store, toml: str) -> Family:
    """Checks a family that the user has rewritten, and stores it."""
    family = family_files.parse(toml, "The edited family")[0]
    draws.try_out(family)
    add(store, [family])
    return family
