from random import Random

import pytest

from workbench.core.records import Case, Reply, Result, Verdict
from workbench.signs import catalogue
from workbench.signs.catalogue import GUIDES, Sign, Signs
from workbench.signs.matching import matched


def scored(values, unavailable=None):
    return {sign.name: sign for sign in catalogue.score(values, unavailable or {})}


def test_a_sign_that_separates_alone_may_not_among_many():
    slight = [(True, n + 6.5) for n in range(30)] + [(False, n) for n in range(30)]
    alone, among = (scored(dict.fromkeys(names, slight))["consistency"] for names in (["consistency"], GUIDES))
    assert alone.separates and not among.separates
    assert among.auroc == alone.auroc and among.low < 0.5 < alone.low


@pytest.mark.slow
def test_noise_seldom_separates_in_any_sign():
    rng = Random(0)
    sessions = [
        scored({name: [(n % 2 == 0, rng.random()) for n in range(40)] for name in list(GUIDES)[:6]}) for _ in range(60)
    ]
    assert sum(any(sign.separates for sign in signs.values()) for signs in sessions) <= 5


def test_an_unscored_sign_says_why():
    signs = scored({"consistency": [(True, 1), (False, 0)]}, {"logprobs": "None given."})
    assert signs["token margin"].result == "None given." and "1 of the 5" in signs["consistency"].result


def test_only_signs_that_beat_length_and_are_not_circular_are_telling():
    areas = {"reply length": 0.8, "token entropy": 0.75, "token confidence": 0.1, "right answer's rank": 1.0}
    signs = Signs([Sign(name, area, separates=True) for name, area in areas.items()], [], {})
    assert [sign.name for sign in signs.telling] == ["token confidence"]


def result(prompt, verdict, source="a", parent=None):
    return Result(Case(prompt, 1, source=source, parent=parent), Reply(""), Verdict(verdict, ""))


def test_a_failure_is_matched_with_the_nearest_pass_of_its_own_source():
    failure, near = result("Add 12 and 30", "fail"), result("Add 12 and 31", "pass")
    passes = [result("Add 12 and 30", "pass", "b"), result("Add up a long list of numbers", "pass"), near]
    assert matched([failure], passes, 5, 0) == [(failure, near)]


def test_variants_of_one_seed_make_one_pair():
    failures = [result(f"Variant {n}", "fail", parent="one") for n in range(4)]
    assert len(matched(failures, [result(f"Other {n}", "pass") for n in range(4)], 5, 0)) == 1
