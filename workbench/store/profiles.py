"""A session's estimate from few probes, and its reliability profile."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from workbench.core.profile import Dimension, Probe, Profile, Sampled, Weights
from workbench.core.records import Case
from workbench.core.stats import Estimate, Rate
from workbench.store import groups, outcomes, settings
from workbench.store.file import Store


def save_estimate(store: Store, sampled: Sampled) -> None:
    settings.put_analysis(store, "sampled", "", asdict(sampled))


def estimate(store: Store) -> Sampled | None:
    stored = settings.analysis(store, "sampled")
    return Sampled(**stored | {"estimate": Estimate(**stored["estimate"])}) if stored else None


def save(store: Store, profile: Profile, members: Mapping[str, Sequence[Case]]) -> None:
    """Stores the profile, with the cases of each dimension."""
    rows = {name: [case.id for case in cases if not case.family] for name, cases in members.items()}
    with store.writing():
        settings.put_analysis(store, "dimensions", "", rows)
        settings.put_analysis(store, "profile", "", asdict(profile))


def read(store: Store) -> Profile | None:
    """The profile, with verdicts as they now stand, so that labels and rechecks count."""
    if not (stored := settings.analysis(store, "profile")):
        return None
    verdicts = outcomes.verdicts(store, [each["id"] for each in stored["probes"]])
    leaders, probes = groups.leaders(store), [Probe(**each) for each in stored["probes"]]
    probes = [replace(p, verdict=verdicts.get(p.id, "unverified"), group=leaders.get(p.id, "")) for p in probes]
    return Profile(
        probes, stored["sources"], Weights(**stored["weights"]), stored["logprobs"], Rate(**stored["parity"])
    )


def rows_of(store: Store, dimension: Dimension) -> list[str]:
    """The ids of the data's cases in a dimension."""
    return list(settings.analysis(store, "dimensions")[dimension.name])
