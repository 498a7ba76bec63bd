"""A session's families and data sets, each as a `Population`."""

from workbench.findings.populations.base import Population
from workbench.findings.populations.data import DataPopulation
from workbench.findings.populations.family import FamilyPopulation
from workbench.modes.space import Space
from workbench.store import settings
from workbench.store.file import Store


def load(store: Store, source: str, space: Space | None = None) -> Population:
    """The family or data set of this name. `space` is the one in which a family has just been searched."""
    if source in settings.families(store):
        return FamilyPopulation(store, source, space=space)
    return DataPopulation(store, source)
