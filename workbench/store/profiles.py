"""A session's reliability profile."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from workbench.core.profile import Dimension, Profile
from workbench.core.records import Case
from workbench.store import kept
from workbench.store.counts import groups, outcomes
from workbench.store.file import Store


def save(store: Store, profile: Profile, members: Mapping[str, Sequence[Case]]) -> None:
    """Stores the profile, with the cases of each dimension."""
    rows = {name: [case.id for case in cases if not case.family] for name, cases in members.items()}
    with store.writing():
        kept.DIMENSIONS.put(store, rows)
        kept.PROFILE.put(store, profile)


def read(store: Store) -> Profile | None:
    """The profile, with verdicts as they now stand, so that labels and rechecks count."""
    if not (stored := kept.PROFILE.get(store)):
        return None
    verdicts, leaders = outcomes.verdicts(store, [each.id for each in stored.probes]), groups.leaders(store)
    probes = [replace(p, verdict=verdicts.get(p.id, "unverified"), group=leaders.get(p.id, "")) for p in stored.probes]
    return replace(stored, probes=probes)


def rows_of(store: Store, dimension: Dimension) -> list[str]:
    """The ids of the data's cases in a dimension."""
    return list((kept.DIMENSIONS.get(store) or {})[dimension.name])
