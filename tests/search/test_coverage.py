from itertools import product

import numpy as np
import pytest

from workbench.search.coverage import Coverage


@pytest.fixture
def coverage(space):
    return Coverage(space, np.random.default_rng(0))


def picks(coverage, count):
    picked = [coverage.pick(np.zeros(len(coverage.candidates), dtype=bool)) for _ in range(count)]
    return [(coverage.candidates[at], chance) for at, chance in picked]


def test_few_picks_reach_every_end_and_corner_of_the_space(space, coverage):
    coverage.renew(space.codes[:, :0], inside_rate=0.8)
    cells = {((row["a"] - 100) // 300, (row["b"] - 1) // 134) for row, _ in picks(coverage, 20)}
    assert cells >= set(product(range(3), repeat=2)) - {(1, 1)}


def test_each_pick_promises_less_than_the_last_until_the_round_is_spent(space, coverage):
    assert coverage.spent
    coverage.renew(space.codes[:, :0], inside_rate=0.8)
    chances = [chance for _, chance in picks(coverage, 40)]
    assert chances == sorted(chances, reverse=True) and chances[0] > 3 * chances[-1] > 0
    assert coverage.spent


def test_picks_avoid_the_part_that_was_already_asked(space, coverage):
    coverage.renew(space.grid.encode([row for row in space.pool if row["a"] < 700][:300]), inside_rate=0.8)
    assert all(row["a"] >= 700 for row, _ in picks(coverage, 6))


def test_explained_and_skipped_candidates_are_never_picked(space, coverage):
    coverage.renew(space.codes[:, :0], inside_rate=0.8)
    coverage.exclude(np.array([row["a"] > 200 for row in coverage.candidates]))
    skipped, found = np.array([row["b"] > 100 for row in coverage.candidates]), []
    while picked := coverage.pick(skipped):
        found.append(coverage.candidates[picked[0]])
    assert found and all(row["a"] <= 200 and row["b"] <= 100 for row in found)
    assert coverage.spent
