import pytest

from workbench.core.errors import WorkbenchError
from workbench.core.records import Case
from workbench.modes import features
from workbench.modes.boundary import WHOLE, Boundary
from workbench.modes.describe.phrasing import Phrasing
from workbench.modes.features import Feature
from workbench.sandbox import rules

SHORT, LONG = Case("Is 7 odd?", "yes", values={"the topic": "maths"}), Case("Which of these is not a fish?", "whale")
REWORDED = Case("IS 7 ODD?", "yes", parent=SHORT.id, move="upper case")
CASES = [SHORT, LONG, REWORDED]


@pytest.mark.parametrize(
    ("boundary", "inside", "words"),
    [
        (WHOLE, [True, True, True], "quiz everywhere"),
        (Boundary("negation and words > 5"), [False, True, False], "quiz where negation and words > 5"),
        (Boundary("the_topic == 'maths'"), [True, False, False], "quiz where the_topic == 'maths'"),
        (Boundary(topic=frozenset([SHORT.id]), subject="parity"), [True, False, True], "parity"),
        (Boundary(topic=frozenset()), [False, False, False], ""),
        (Boundary.union([Boundary("negation"), Boundary("move != 'none'")]), [False, True, True], None),
    ],
)
def test_a_boundary_says_which_cases_are_inside_and_where_it_is(boundary, inside, words):
    assert boundary.contains(CASES) == inside
    assert words in (None, boundary.describe("quiz"))


def test_the_stored_expression_gives_the_boundary_back():
    assert [each.expression for each in (WHOLE, Boundary("a < b"), Boundary(topic=frozenset()))] == [
        "True",
        "a < b",
        None,
    ]
    assert Boundary.parse("True").is_whole and not Boundary.parse("a < b").is_whole


def test_a_familys_case_is_judged_by_its_own_values():
    assert Boundary("words == 9").contains([Case("Two words", family="f", values={"words": 9})]) == [True]


@pytest.mark.parametrize(
    ("rule", "in_text", "by_move"), [("words > 3", True, False), ("answer == 'A'", False, True), ("team", False, False)]
)
def test_a_rule_knows_what_it_depends_on(rule, in_text, by_move):
    assert (Boundary(rule).is_in_text, Boundary(rule).depends_on_moves) == (in_text, by_move)


def test_a_new_feature_needs_only_its_row_in_the_table(monkeypatch):
    shouts = Feature("shouts", "all in capitals", lambda cases: [case.prompt.isupper() for case in cases], cost=2)
    monkeypatch.setitem(features.FEATURES, shouts.name, shouts)
    assert Boundary("shouts").members(CASES) == [REWORDED]
    assert "shouts" in features.on_side("prompt") and Phrasing().clause("shouts") == "all in capitals"
    with pytest.raises(WorkbenchError, match=r"Did you mean shouts\?.*shouts \(all in capitals\)"):
        rules.validate("shout", features.glossary(features.columns(CASES)))
