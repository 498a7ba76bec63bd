from workbench.core.records import REFUSED, Case, Reply, Result, Verdict
from workbench.experiments import region


def results(failed=0, passed=0, refused=0, prompt=None):
    verdicts = [Verdict("fail", "")] * failed + [Verdict("pass", "")] * passed
    verdicts += [Verdict("unverified", "", None, REFUSED)] * refused
    return [Result(Case(prompt or f"case {at}"), Reply(""), each) for at, each in enumerate(verdicts)]


def test_an_unclear_gap_is_inconclusive_and_asks_for_more_cases_than_it_had():
    finding = region.compare(results(8, 12), results(5, 15))
    assert finding.outcome == "inconclusive" and finding.figures["cases_needed"] > 40


def test_unverified_replies_never_count_as_failures():
    finding = region.compare(results(refused=20), results(passed=20))
    assert finding.outcome == "inconclusive" and "unverified: 20" in finding.summary


def test_many_replies_to_one_case_settle_nothing():
    finding = region.compare(results(failed=30, prompt="a"), results(passed=30, prompt="b"))
    assert finding.outcome == "inconclusive" and "too few independent cases" in finding.summary


def test_a_mode_of_refusals_counts_refusals():
    assert region.compare(results(refused=20), results(10, 10), REFUSED).outcome == "supported"


def test_a_mode_with_no_outside_claims_that_most_cases_fail():
    assert region.compare(results(30, 10), []).outcome == "supported"
    assert region.compare(results(10, 30), []).outcome == "refuted"
