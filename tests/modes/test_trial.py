from dataclasses import replace

import pytest

from workbench.core.records import Case
from workbench.modes.boundary import Boundary
from workbench.modes.groups.split import Split
from workbench.modes.mode import Basis, Claim, Mode
from workbench.modes.testing.trial import Trial

CASES = [Case(f"Question {n}", values={"n": n}) for n in range(2400)]


def held_out(split):
    return {case.id for case in CASES if split.holds_out(case.group)}


@pytest.mark.parametrize(("groups", "share"), [(10, 0.5), (1500, 0.4), (2400, 0.25)])
def test_a_larger_set_holds_out_a_smaller_share(groups, share):
    split = Split.of(CASES[:groups])
    assert len(held_out(split)) / len(CASES) == pytest.approx(share, abs=0.03)
    assert held_out(Split.of(CASES)) <= held_out(split)


def test_a_split_read_backwards_is_independent_and_is_the_one_that_sessions_were_searched_with():
    assert len(held_out(Split(0.5)) & held_out(Split(0.5, backwards=True))) / len(CASES) == pytest.approx(
        0.25, abs=0.03
    )
    assert held_out(Split(0.25, backwards=True)) == {case.id for case in CASES if int(case.id, 16) % 4 == 0}


def test_a_trial_takes_every_answered_case_and_only_so_many_others():
    answered = {case.id for case in CASES[:5]}
    trial = Trial.on(Mode(Claim("d", None, Boundary("n < 10"))), CASES[:30], Basis.HELD_OUT, answered, most=2)
    assert (trial.inside, trial.outside) == (CASES[:7], CASES[10:12])
    assert (trial.mode.test.basis, trial.mode.test.why) == (Basis.HELD_OUT, "")


def test_a_group_with_cases_on_both_sides_serves_only_one():
    typos = [Case(f"Qestion {n}", parent=case.id, move="typo") for n, case in enumerate(CASES[:10])]
    trial = Trial.on(Mode(Claim("d", None, Boundary("move == 'typo'"))), [*CASES[:10], *typos], Basis.HELD_OUT)
    assert len(trial.inside) == len(trial.outside) == 5
    assert len({case.group for case in trial.cases}) == 10


def test_a_trial_with_nothing_inside_says_why():
    assert (
        "No held-out case"
        in Trial.on(Mode(Claim("d", None, Boundary("n < 0"))), CASES[:9], Basis.HELD_OUT).mode.test.why
    )


def test_a_large_trial_takes_an_ample_sample_of_whole_groups_outside(monkeypatch):
    monkeypatch.setattr("workbench.modes.testing.trial._AMPLE", 50)
    pairs = [replace(case, leader=CASES[at - at % 2].id) for at, case in enumerate(CASES)]
    asked = {case.id for case in pairs}
    small, large = (
        Trial.on(Mode(Claim("d", None, Boundary(f"n < {n}"))), pairs, Basis.HELD_OUT, asked) for n in (10, 100)
    )
    assert [(len(each.inside), len(each.outside)) for each in (small, large)] == [(10, 100), (100, 400)]
