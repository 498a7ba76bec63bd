from random import Random

import numpy as np
import pytest

from workbench.core.statistics.stats import Rate
from workbench.modes.boundary import Boundary
from workbench.modes.candidates import Candidate
from workbench.modes.mode import Claim, Mode, ModeTest
from workbench.modes.rules.drawn.fit import Observed, fit_rules
from workbench.modes.rules.drawn.grid import Grid, overlap, roundest, within
from workbench.modes.testing import sizing, trial
from workbench.modes.testing.decision import decide
from workbench.modes.topics import clusters
from workbench.sandbox import rules


def rows(count, seed=0):
    rng = Random(seed)
    return [
        {"a": rng.randint(-500, 500), "b": rng.randint(-500, 500), "x": rng.random(), "c": rng.choice("pqrs")}
        for _ in range(count)
    ]


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [(-3, 4, 0), (87, 112, 100), (3, 4, 4), (0.21, 0.27, 0.27), (0.29, 0.33, 0.3), (-17, -8, -10)],
)
def test_cuts_are_round(low, high, cut):
    assert roundest(low, high) == cut


@pytest.mark.parametrize("truth", ["a < 0 and c == 'q'", "a < b", "0.4 <= x < 0.5", "b >= 300 and c != 'p'"])
def test_a_planted_rule_is_recovered_and_its_text_means_the_same(truth):
    pool, asked, rng = rows(4000), rows(900, seed=1), np.random.default_rng(0)
    grid = Grid.over(pool, compare=["a", "b"])
    failed = rng.random(900) < np.where(rules.holds(truth, asked), 0.9, 0.04)
    seen = Observed(grid.encode(asked), failed, np.ones(900, dtype=bool))
    seeds = np.flatnonzero(failed & np.array(rules.holds(truth, asked)))[:3]

    (found,) = fit_rules(grid, seen, grid.encode(pool), seeds, np.zeros(4000, dtype=bool), rng)

    inside = within(found.bounds, grid.encode(pool))
    assert inside.tolist() == grid.boundary(found.bounds).holds(pool)
    assert overlap(inside, np.array(rules.holds(truth, pool))) > 0.85


def test_noise_gives_no_rule():
    pool, rng = rows(1000), np.random.default_rng(0)
    grid, failed = Grid.over(pool), rng.random(1000) < 0.1
    seen = Observed(grid.encode(pool), failed, np.ones(1000, dtype=bool))
    assert fit_rules(grid, seen, seen.codes, np.flatnonzero(failed), np.zeros(1000, dtype=bool), rng) == []


def test_failures_in_one_place_cluster_by_symptom():
    points = np.random.default_rng(0).normal(size=(60, 1))
    symptoms = ["off by one", "minus dropped"] * 30
    groups = clusters.cluster(clusters.with_symptoms(points, symptoms), smallest=12)
    assert sorted(len({symptoms[at] for at in group}) for group in groups) == [1, 1]


def test_false_discoveries_are_controlled_over_all_modes():
    borderline = Mode(Claim("f", "f", Boundary("a > 1")), 1, ModeTest(inside=Rate(6, 10), outside=Rate(2, 14)))
    null = [
        Mode(Claim("f", "f", Boundary("a > 2")), n, ModeTest(inside=Rate(1, 10), outside=Rate(2, 14)))
        for n in range(2, 10)
    ]
    assert decide([borderline])[0].status == "confirmed"
    assert decide([borderline, *null])[0].status == "rejected"


@pytest.mark.parametrize("calls", [0, 15, 40, 100, 1000])
def test_trials_fit_the_calls_that_are_left(calls):
    candidates = [
        Candidate(Mode(Claim(name, name, Boundary("a > 1"))).with_description(share=0.1), 0.9, 0.05) for name in "fgh"
    ]
    sizes = sizing.sizes(candidates, calls)
    assert sum(size + round(size * 1.5) + 2 for size in sizes if size) <= calls
    assert all(size == 0 or size >= trial.FEWEST for size in sizes)
    assert any(sizes) == (calls >= 40)
