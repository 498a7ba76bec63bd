import pytest

from tests.conftest import DIFFERENCE
from workbench.core.records import Leaf, Reply, Result, Verdict
from workbench.families import draws, family_files
from workbench.modes.rules.drawn.space import Space
from workbench.search.sharpness import Sharpness
from workbench.search.state import FamilyState


def answered(case, failed, uniform=False, symptom="off by one"):
    verdict = Verdict("fail", "", symptom=symptom) if failed else Verdict("pass", "")
    return Result(case, Reply(""), verdict, origin="search", leaf=Leaf("difference", uniform))


def case_at(state, a, b):
    return state.claim(draws.solve(state.space.family, [{"a": a, "b": b}])[0])


@pytest.fixture
def space():
    return Space(family_files.parse(DIFFERENCE, "The test")[0])


@pytest.fixture
def state(space):
    """A search of subtraction in which forty even draws, all with `a` under 700, have passed."""
    state = FamilyState(space, set(), [], seed=0, sharpness=Sharpness())
    state.record(
        answered(state.claim(row), False, uniform=True) for row in [r for r in space.pool if r["a"] < 700][:40]
    )
    return state
