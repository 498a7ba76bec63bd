import numpy as np

from tests.search.conftest import answered, case_at
from workbench.core.investigation import RegionState
from workbench.modes.rules.drawn.grid import overlap, within
from workbench.search.regions import Region
from workbench.search.tree import Tree


def mapped(state, fails):
    """A region around one failure, asked until it wants no more, with the cases that it asked."""
    anchor, branch, asked = case_at(state, 900, 50), Tree().root.grow("region 1", "region"), []
    state.record([answered(anchor, failed=True)])
    region = Region(state, anchor, branch, on_change=lambda: None)
    while region.promise() is not None and (case := region.propose()):
        asked.append(case)
        branch.depart()
        branch.back_up(result := answered(case, fails(case.values)))
        region.observe(result)
    return region, asked


def weak(values):
    return values["a"] >= 800 and values["b"] < 150


def test_a_region_finds_the_edges_of_its_weakness(state):
    region, asked = mapped(state, weak)
    truth = np.array([weak(row) for row in state.space.pool])
    assert overlap(within(region.conclusions()[0].bounds, state.space.codes), truth) > 0.85
    assert region.branch.state == RegionState.MAPPED
    assert len({case.id for case in asked}) == len(asked) <= 120


def test_it_asks_on_both_sides_of_the_edge_and_leaves_the_spare_rows_for_the_trial(state):
    _, asked = mapped(state, weak)
    assert 0.25 < np.mean([weak(case.values) for case in asked]) < 0.75
    pool, is_spare = state.space.pool, state.space.is_spare
    allowed = {(row["a"], row["b"]) for row, spare in zip(pool, is_spare, strict=True) if not spare}
    spare = {(row["a"], row["b"]) for row in pool} - allowed
    assert spare.isdisjoint((case.values["a"], case.values["b"]) for case in asked)


def test_a_mapped_region_explains_the_failures_inside_it(state):
    region, _ = mapped(state, weak)
    inside, outside = case_at(state, 951, 21), case_at(state, 301, 301)
    assert region.chance(inside) > 0.9 > 0.1 > region.chance(outside)
    assert state.in_settled(state.space.grid.encode([inside.values, outside.values])).tolist() == [True, False]


def test_a_region_around_a_lone_failure_closes_as_noise(state):
    region, asked = mapped(state, lambda values: False)
    assert (region.alive, region.branch.state, state.settled) == (False, RegionState.NOISE, [])
    assert len(asked) <= 20
