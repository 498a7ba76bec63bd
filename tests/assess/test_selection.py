import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

import workbench
from workbench.assess import strata

COUNT = 600
PROMPTS = [f"{'Add up' if n % 2 else 'Name the capital of'} item {n}" for n in range(COUNT)]
RNG = np.random.default_rng(0)
DIFFICULTY = RNG.normal(0, 2, COUNT)
HISTORY, TARGET = (
    (RNG.random((len(abilities), COUNT)) < expit(1.5 * (abilities[:, None] - DIFFICULTY))).astype(float)
    for abilities in (np.linspace(-2, 2, 10), np.array([0.7]))
)


def trials(truth, history, adaptive=False):
    """The error as a share of random sampling's, and the share of intervals that hold the truth."""
    estimates = []
    for seed in range(200):
        chosen = workbench.select(PROMPTS, 20 if adaptive else 60, history, seed)
        chosen = chosen.extended(truth[chosen.indices], 60)
        assert len(set(chosen.indices)) == 60
        estimates.append(chosen.estimate(truth[chosen.indices]))
    error = np.mean([(each.value - truth.mean()) ** 2 for each in estimates]) / (truth.var() / 60 * 0.9)
    return error**0.5, np.mean([each.low <= truth.mean() <= each.high for each in estimates])


@pytest.mark.parametrize("adaptive", [False, True])
def test_a_history_sharpens_the_estimate(adaptive):
    ratio, held = trials(TARGET[0], HISTORY, adaptive)
    assert ratio < 0.85 and held > 0.9


@pytest.mark.parametrize("history", [HISTORY, HISTORY[:1], None])
@pytest.mark.parametrize("truth", [(np.arange(COUNT) % 7 > 0), DIFFICULTY > 1], ids=["unrelated", "opposite"])
def test_a_misleading_history_leaves_the_interval_honest(history, truth):
    assert trials(truth.astype(float), history)[1] > 0.88


def test_without_history_topics_are_strata():
    assert trials(np.arange(COUNT) % 2.0, None)[0] < 0.4


@pytest.mark.parametrize("prompts", [["a"], ["", ""], ["same"] * 9, PROMPTS[:30]])
def test_asking_for_more_than_there_are_takes_all_and_is_exact(prompts):
    chosen = workbench.select(prompts, 100)
    outcomes = [index % 2 for index in chosen.indices]

    assert sorted(chosen.indices) == list(range(len(prompts)))
    assert vars(chosen.estimate(outcomes)) == pytest.approx(dict.fromkeys(("value", "low", "high"), np.mean(outcomes)))


def test_a_perfect_score_keeps_its_doubt_and_unverified_probes_are_left_out():
    estimate = workbench.select(PROMPTS, 50, HISTORY).estimate([1] * 49 + [None])
    assert estimate.value == estimate.high == 1 and 0.8 < estimate.low < 0.95


@pytest.mark.parametrize(
    "history", [np.where(RNG.random(HISTORY.shape) < 0.3, np.nan, HISTORY), HISTORY[:, :400], HISTORY.T]
)
def test_an_imperfect_history_is_used_with_a_warning(history):
    with pytest.warns(UserWarning, match="history"):
        chosen = workbench.select(PROMPTS, 80, history)
    assert chosen.estimate(TARGET[0, chosen.indices]).value == pytest.approx(TARGET.mean(), abs=0.12)


def test_bad_input_is_explained():
    with pytest.raises(workbench.WorkbenchError, match="from 0 to 1"):
        workbench.select(PROMPTS, 5, HISTORY * 100)
    with pytest.raises(workbench.WorkbenchError, match="in that order"):
        workbench.select(PROMPTS, 5).estimate([1, 0])


@pytest.mark.slow
@given(st.lists(st.floats(0.001, 100), min_size=1, max_size=40), st.data())
def test_strata_cover_every_case_and_none_is_empty(mass, data):
    edges = strata.edges(np.array(mass), data.draw(st.integers(1, len(mass))))
    assert edges[0] == 0 and edges[-1] == len(mass) and (np.diff(edges) > 0).all()
