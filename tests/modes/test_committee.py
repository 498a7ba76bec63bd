import numpy as np
import pytest

from tests.modes.test_fit import rows
from workbench.modes.rules.drawn.committee import Committee, evidence
from workbench.modes.rules.drawn.grid import Grid, overlap, within

POOL = rows(2000)
GRID = Grid.over(POOL)
CODES = GRID.encode(POOL)


def settled(truth, observations):
    """A committee around the first row inside the truth, after it has seen the verdicts of this many rows."""
    inside = np.array([truth(row) for row in POOL])
    committee = Committee(GRID, CODES[:, inside.argmax()], np.random.default_rng(0))
    for _ in range(12):
        committee.sweep(CODES[:, :observations], evidence(inside[:observations], 0.9, 0.05))
    return committee, inside


def test_a_failure_argues_for_being_inside_and_a_pass_against():
    assert evidence(np.array([True, False]), 0.8, 0.1) == pytest.approx(np.log([8, 0.2 / 0.9]))


@pytest.mark.parametrize("observations", [0, 600])
def test_every_member_holds_the_anchor(observations):
    committee, inside = settled(lambda row: row["a"] > 300, observations)
    assert committee.votes(CODES)[:, inside.argmax()].all()


@pytest.mark.parametrize(
    "truth",
    [lambda row: row["a"] > 300, lambda row: 0.4 < row["x"] < 0.6, lambda row: row["c"] == "q" and row["b"] < 0],
    ids=["threshold", "band", "choice and threshold"],
)
def test_with_enough_verdicts_the_members_agree_on_the_truth(truth):
    committee, inside = settled(truth, 600)
    assert overlap(committee.votes(CODES).mean(axis=0) > 0.5, inside) > 0.9


def test_members_disagree_less_as_verdicts_come_in():
    shares = [settled(lambda row: row["a"] > 300, count)[0].votes(CODES).mean(axis=0) for count in (5, 40, 600)]
    few, some, many = ((share * (1 - share)).mean() for share in shares)
    assert few > some > many


def test_a_members_bounds_hold_the_rows_that_it_votes_for():
    committee, _ = settled(lambda row: row["a"] > 300, 40)
    for index, votes in enumerate(committee.votes(CODES)):
        assert (within(committee.member(index), CODES) == votes).all()
