"""A family or a data set as rows that a boundary can cover. It works out each costly fact about them once."""

from workbench.modes.evidence import Evidence
from workbench.modes.populations.base import Population
from workbench.modes.populations.data import DataPopulation
from workbench.modes.populations.family import FamilyPopulation
from workbench.modes.rules.drawn.space import Space


def of(evidence: Evidence, space: Space | None = None) -> Population:
    """The evidence as a population. `space` is the one in which a family has just been searched."""
    return FamilyPopulation(evidence, evidence.family, space) if evidence.family else DataPopulation(evidence)
