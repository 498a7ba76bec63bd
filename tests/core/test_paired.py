"""The one answer to whether a change helped."""

import pytest

from workbench.core.statistics.paired import PairedChange, Transitions, is_cured
from workbench.core.statistics.stats import Rate


@pytest.mark.parametrize(("better", "worse", "p"), [(9, 1, 22 / 1024), (0, 6, 2 / 64), (5, 5, 1), (0, 0, 1)])
def test_on_single_replies_it_is_mcnemars_exact_test(better, worse, p):
    pairs = [("fail", "pass")] * better + [("pass", "fail")] * worse + [("pass", "pass")] * 7
    assert PairedChange.of_verdicts(pairs).p_value == pytest.approx(p)


def test_an_unverified_reply_counts_as_a_failure_would_on_either_side():
    unverified = [("pass", "unverified")] * 8 + [("unverified", "pass")] + [("fail", "unverified")] * 3
    failed = [tuple("fail" if each == "unverified" else each for each in pair) for pair in unverified]
    change = PairedChange.of_verdicts(unverified)
    assert change == PairedChange.of_verdicts(failed)
    assert change.right == (Rate(8, 12), Rate(1, 12)) and change.p_worse < 0.05
    assert Transitions.of(unverified) == Transitions(lost=8, regained=1, total=12)


@pytest.mark.parametrize(("after", "cured"), [(Rate(3, 50), True), (Rate(20, 50), False)])
def test_a_mode_is_cured_once_it_fails_about_as_rarely_as_the_rest(after, cured):
    assert is_cured(Rate(40, 50), after, Rate(5, 100), usual=0.05) is cured
