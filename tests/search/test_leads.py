import pytest

from tests.search.conftest import answered, case_at
from workbench.search.leads import Leads


@pytest.fixture
def promoted():
    return []


def leads_of(state, promoted, *points, is_claimed=lambda case: False):
    leads = Leads(state, promoted.append, is_claimed)
    for point in points:
        leads.add(answered(case_at(state, *point), failed=True))
    return leads


def follow(leads, **verdict):
    """Asks neighbours until no lead is left, and gives them."""
    asked = []
    while leads.promise() is not None:
        asked.append(leads.propose())
        leads.observe(answered(asked[-1], **verdict))
    return asked


def test_a_failure_whose_neighbours_pass_is_dropped_as_noise_after_two(state, promoted):
    leads = leads_of(state, promoted, (900, 200))
    assert len(follow(leads, failed=False)) == 2
    assert (promoted, len(leads), leads.dropped) == ([], 0, 1)


def test_a_failure_whose_neighbour_fails_opens_a_region(state, promoted):
    (neighbour,) = follow(leads_of(state, promoted, (900, 200)), failed=True)
    assert [(case.values["a"], case.values["b"]) for case in promoted] == [(900, 200)]
    assert (neighbour.parent, neighbour.move) == (promoted[0].id, "neighbour")


def test_a_neighbour_differs_in_one_parameter_by_a_small_step(state, promoted):
    for case in follow(leads_of(state, promoted, (900, 200)), failed=False):
        steps = sorted([abs(case.values["a"] - 900), abs(case.values["b"] - 200)])
        assert steps[0] == 0 < steps[1] <= 20


def test_a_failure_of_another_kind_is_weaker_evidence(state, promoted):
    state.record([answered(case_at(state, 100, 1), failed=True, uniform=True)])
    assert len(follow(leads_of(state, promoted, (900, 200)), failed=True, symptom="minus dropped")) == 2
    assert len(promoted) == 1


def test_a_lead_is_forgotten_once_a_region_explains_it_and_waits_while_one_may(state, promoted):
    claims = {900: True, 950: None}
    leads = leads_of(state, promoted, (900, 200), (950, 10), is_claimed=lambda case: claims[case.values["a"]])
    assert (len(leads), leads.promise()) == (1, None)
    claims[950] = False
    leads.review()
    assert leads.promise() > 0


def test_only_a_few_leads_are_followed_at_once(state, promoted):
    leads, in_flight = leads_of(state, promoted, *((800 + 20 * n, 200) for n in range(6))), []
    while leads.promise() is not None:
        in_flight.append(leads.propose())
    assert len({case.parent for case in in_flight}) == len(in_flight) == 3
