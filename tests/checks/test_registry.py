"""The table of checkers holds all that the rest of the code knows about each."""

import pytest

from workbench.checks import registry
from workbench.checks.verdict import checker_for
from workbench.core.records import Case


def test_the_slow_checkers():
    assert {name for name in registry.CHECKERS if registry.is_slow(name)} == {"latex", "json", "code", "regex", "sql"}
    assert all(map(registry.is_slow, ("regex:a+", "python/mine:check", "plugged_in")))
    assert not any(map(registry.is_slow, ("", "number:2%", "score")))


def test_the_groups_that_other_packages_read():
    assert {"list", "json", "tool", "format", "code", "regex", "same", "opposite", "sql"} <= set(registry.WHOLE)
    assert registry.PAIRED == ("same", "opposite")
    rewordable = {name for name, checker in registry.CHECKERS.items() if checker.checks_final_answer}
    assert rewordable == {"number", "choice", "yesno", "date", "text", "latex", "list", "exact", "unanswerable"}


def test_an_argument_stands_in_for_the_reference_only_where_it_is_one():
    assert all(map(registry.needs_reference, ("number", "number:0.1", "regex", "format", "code", "same")))
    assert not any(map(registry.needs_reference, ("regex:a", "format:words=1", "json", "declines", "python/m:f")))


@pytest.mark.parametrize("test", ["suits_answer", "suits_structure"])
def test_no_tie_leaves_inference_to_the_order_of_the_table(test):
    ranks = [checker.rank for checker in registry.CHECKERS.values() if getattr(checker, test)]
    assert len(ranks) == len(set(ranks))


@pytest.mark.parametrize(
    ("reference", "name"),
    [
        ("B", "choice"),
        (True, "yesno"),
        ("1,234", "number"),
        ("2024-03-01", "date"),
        ("( )", "exact"),
        (r"\sqrt{2}", "latex"),
        ("1, 2, 3", "list"),
        ([["a", "b"]], "list"),
        ("Paris", "text"),
        ({"name": "f", "arguments": {}}, "tool"),
        ({"max_words": 3}, "format"),
        ('{"a": 1}', "json"),
        (["assert f(1) == 2"], "code"),
    ],
)
def test_the_narrowest_checker_that_suits_is_inferred(reference, name):
    assert checker_for(Case("Q", reference)) == name
