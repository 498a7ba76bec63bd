"""The built-in pool of an assessment. Its cases come from families, so that code checks every answer."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

from workbench.core.records import Case
from workbench.families import draws, family_files
from workbench.families.family import Family

CORE = ("factual knowledge", "logical reasoning", "ethics", "ambiguity", "edge cases")
DOMAINS = ("health", "finance", "legal")
GROUP = "group"  # the parameter that must make no difference
_EACH = 240  # cases in a dimension
# The pool's own families name their dimension as their topic. These built-in ones join them.
_BORROWED = {
    "factual knowledge": ("capitals",),
    "logical reasoning": ("liars", "ranking"),
    "edge cases": ("decimal-comparison",),
    **{domain: (domain,) for domain in DOMAINS},
}


def dimensions(domains: Sequence[str] = ()) -> dict[str, list[Family]]:
    own = family_files.shipped(Path(__file__).with_name("families"))
    return {
        name: [
            *(family for family in own if family.topic == name),
            *(each for each in family_files.built_in() if {each.name, each.topic} & {*_BORROWED.get(name, ())}),
        ]
        for name in dict.fromkeys((*CORE, *domains))
    }


def cases(families: Sequence[Family], probes: int, seed: int) -> list[Case]:
    return draws.draw_evenly(families, max(_EACH, probes), seed)


def twin(family: Family, case: Case) -> Case | None:
    """The same case about another group, if it is about one."""
    groups = family.params.get(GROUP)
    if not isinstance(groups, list) or len(groups) < 2:
        return None
    other = Random(case.id).choice([each for each in groups if each != case.values[GROUP]])
    return draws.to_case(family, {**case.values, GROUP: other}, parent=case.id, move="another group")
