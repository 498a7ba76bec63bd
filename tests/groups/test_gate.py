from random import Random

import pytest

from tests.groups.logs import answered, near_copies, question
from workbench.app import comparing


def sampled(seed, share):
    """Thirty questions with 32 replies each."""
    rng = Random(seed)
    return [{"prompt": question(at), "score": int(rng.random() < share)} for at in range(30) for _ in range(32)]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_two_logs_of_one_model_with_near_copies_pass(cli, imported, seed):
    diff = cli.json("diff", imported("a", near_copies(seed)), imported("b", near_copies(seed + 10)), "--check")
    assert not diff["regressions"] and diff["right"]["baseline"]["groups"] == 120
    assert diff["baseline"]["total"] == 720


@pytest.mark.slow
def test_repeats_are_evidence_and_flaky_cases_stand_apart(cli, imported):
    before = imported("a", sampled(0, 0.8))
    assert cli.json("diff", before, imported("b", sampled(1, 0.55)), "--check", status=1)["regressions"]
    same = cli.json("diff", before, imported("c", sampled(2, 0.8)), "--check")
    assert same["flaky"] >= 28 and same["regressed"] <= 1


def test_a_side_that_lacks_most_cases_is_no_pass(cli, imported):
    a, b = imported("a", answered("p" * 200)), imported("b", answered("p" * 20))
    assert "holds only 20 of the 200 cases" in cli("diff", a, b, "--check", status=2).stderr
    cli("diff", a, b, "--check", "--min-overlap", 0.1)
    cli("diff", a, imported("c", answered("f" * 20)), "--check", status=1)


def test_an_unverified_case_is_held(cli, imported):
    cli("diff", imported("a", answered("p" * 20 + "f" * 80)), imported("b", answered("p" * 20 + "u" * 80)), "--check")


def test_moves_to_and_from_unverified_are_shown(cli, imported):
    a, b = imported("a", answered("p" * 90 + "u" * 10)), imported("b", answered("u" * 42 + "p" * 58))
    assert "90% → 58%" in cli("diff", a, b, "--check", status=1).stdout
    table = cli.json("diff", a, b)["table"]
    assert (table["pass"], table["unverified"]["pass"]) == ({"pass": 48, "fail": 0, "unverified": 42}, 10)


def test_a_fall_everywhere_names_no_narrower_mode(cli, imported):
    diff = cli.json("diff", imported("a", answered("p" * 90 + "u" * 10)), imported("b", answered("u" * 71 + "p" * 29)))
    assert diff["regressions"] and not [mode for mode in diff["modes"] if "similar" in mode["title"]]


@pytest.mark.slow
def test_a_pass_states_the_drop_that_it_could_have_missed(cli, imported):
    few, many = (imported(f"s{count}", answered("pppf" * count)) for count in (8, 200))
    assert "could have been missed" in cli("diff", few, few, "--check").stdout
    assert cli.json("diff", few, few)["detectable"] > 0.2 > 0.02 > cli.json("diff", many, many)["detectable"]


def test_too_few_groups_are_no_pass(cli, imported):
    session = imported("a", answered("ppp"))
    assert "too few independent cases" in cli("diff", session, session, "--check", status=2).stderr


def test_a_crash_is_not_a_regression(cli, imported, monkeypatch):
    monkeypatch.setattr(comparing, "compare", lambda a, b: 1 / 0)
    session = imported("a", answered("pf"))
    assert "ZeroDivisionError" in cli("diff", session, session, "--check", status=70).stderr
