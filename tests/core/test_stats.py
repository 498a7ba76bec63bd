import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, false_discovery_control, fisher_exact

from workbench.core.statistics import stats
from workbench.core.statistics.stats import Rate, Tally

rates = st.integers(1, 200).flatmap(lambda total: st.builds(Rate, st.integers(0, total), st.just(total)))


def ends(estimate):
    return round(estimate.low, 3), round(estimate.high, 3)


@pytest.mark.parametrize(
    ("count", "total", "expected"),
    [(10, 20, (0.299, 0.701)), (0, 10, (0, 0.278)), (10, 10, (0.722, 1)), (81, 263, (0.255, 0.366)), (0, 0, (0, 1))],
)
def test_wilson_interval(count, total, expected):
    assert ends(Rate(count, total).estimate) == expected


@given(rates)
def test_wilson_agrees_with_scipy(rate):
    expected = binomtest(rate.count, rate.total).proportion_ci(method="wilson")
    assert (rate.estimate.low, rate.estimate.high) == pytest.approx(tuple(expected), abs=1e-6)


def test_the_unverified_are_shown_beside_the_pass_rate_and_not_in_it():
    tally = Tally.of(["pass", "fail"] * 10 + ["unverified"] * 5)
    right, verified = str(tally).split("; ")
    assert right == "40% (23-59) right of 25 cases: 10 passed, 10 failed, 5 unverified"
    assert verified == "pass rate 50% (30-70) of the verified"
    assert str(Tally(unverified=3).pass_rate) == "n/a"


@given(rates, rates)
def test_one_rate_against_another_is_fishers_test(a, b):
    table = [[a.count, a.total - a.count], [b.count, b.total - b.count]]
    assert stats.p_greater(a, b) == pytest.approx(fisher_exact(table, alternative="greater").pvalue)


def test_difference_matches_newcombes_worked_example():
    assert ends(stats.difference(Rate(56, 70), Rate(48, 80))) == (0.052, 0.334)


def test_paired_change():
    assert stats.paired_change(20, 5, 100).as_change == "+15.0 points (+5.1 to +24.3)"


def test_benjamini_hochberg_steps_up_and_keeps_the_order():
    assert stats.discoveries([0.9, 0.03, 0.02, 0.035]) == [False, True, True, True]
    assert stats.discoveries([0.04, 0.5]) == [False, False]
    assert stats.discoveries([]) == []


@given(st.lists(st.floats(0, 0.2), min_size=1, max_size=20))
def test_benjamini_hochberg_agrees_with_scipy(p_values):
    assert stats.discoveries(p_values, 0.04321) == list(false_discovery_control(p_values) <= 0.04321)


def test_cases_needed_matches_fleiss():
    assert stats.cases_needed(0.6, 0.4) == 88
    assert stats.detectable(88, 0.4) == 0.2
    assert stats.detectable(1, 0.4) == 1


@pytest.mark.parametrize(("weights", "bits"), [([1, 1], 1), ([0.5, 0.25, 0.25], 1.5), ([7, 0], 0), ([], 0)])
def test_entropy(weights, bits):
    assert stats.entropy(weights) == bits


def test_entropy_of_answers():
    assert stats.answer_entropy(["4", "4", "5", None]) == 1.5


@pytest.mark.parametrize(
    ("weights", "expected"), [([2, 2, 2], 0), ([0, 9, 0, 0], 0.75), ([4, 1, 3, 2], 0.25), ([0, 0], 0), ([], 0)]
)
def test_gini(weights, expected):
    assert stats.gini(weights) == expected


def test_auroc_counts_ties_as_half():
    assert stats.auroc([0.35, 0.8], [0.1, 0.4])[0].value == 0.75
    assert stats.auroc([1, 2], [1, 0])[0].value == 0.875


def test_auroc_is_unsure_of_a_few_cases_that_separate_perfectly():
    estimate, p = stats.auroc([4, 5, 6], [1, 2, 3])
    assert (estimate.value, estimate.high, p) == (1, 1, pytest.approx(0.1))
    assert estimate.low < 0.55


@pytest.mark.parametrize("negatives", [[], [1, 1, 1]])
def test_auroc_finds_no_signal_in_nothing(negatives):
    estimate, p = stats.auroc([1, 1, 1], negatives)
    assert (estimate.value, p) == (0.5, 1)
