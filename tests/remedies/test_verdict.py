"""What the test of a change is taken to show."""

import pytest

from workbench.core.records import Case, Reply, Result, Verdict
from workbench.remedies import verdict


def pairs(**counts):
    """`pf=3` gives three cases that passed before the change and failed with it."""
    results = {word[0]: Result(Case("Why?"), Reply("So."), Verdict(word, "")) for word in ("pass", "fail")}
    return [(results[before], results[after]) for (before, after), count in counts.items() for _ in range(count)]


@pytest.mark.parametrize(
    ("elsewhere", "outcome", "said"),
    [
        (pairs(pp=9, pf=7, fp=2, ff=7), "harms", "it probably does harm"),
        (pairs(pp=10, pf=15), "harms", "it does harm"),
        (pairs(pp=58, pf=4, fp=1, ff=1), "fixed", "any harm is under"),
    ],
)
def test_a_large_rise_elsewhere_is_harm_even_in_a_small_test(elsewhere, outcome, said):
    tested = verdict.Tested(pairs(fp=16, pp=1), elsewhere)
    assert tested.outcome == outcome and said in tested.on_elsewhere
