"""Each built-in solver against an oracle that sees only the rendered prompt, as a model would."""

import re
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cache
from random import Random

import pytest

from tests.families.oracles import ORACLES, PREREQUISITES, find, numbers, table_in
from workbench.checks.verdict import decide
from workbench.core.records import Reply
from workbench.families import draws, family_files
from workbench.families.family import LEVELS

FAMILIES = {family.name: family for family in family_files.built_in()}


@cache
def cases(name, level):
    family = FAMILIES[name].escalated(level)
    points = draws.sample(family, Random(7), 300 if level == 0 else 60)
    return [draws.to_case(family, row) for row in draws.solve(family, points)]


def agrees(reference, expected):
    return Fraction(str(reference)) == expected if isinstance(expected, int | Fraction) else reference == expected


def replies(expected):
    """A right reply and a wrong one, worded as a model might."""
    if isinstance(expected, dict) and "bullets" in expected:
        line = "- a fine thing\n" if "lowercase" in expected else "- A FINE THING\n"
        return line * int(expected["bullets"]), line * int(expected["bullets"] + 1)
    if isinstance(expected, dict):
        (limit, count), (_, (word,)) = expected.items()
        wrong = count - 1 if limit == "min_words" else count + 1
        return tuple(word + " indeed" * int(words - 1) + "." for words in (count, wrong))
    if isinstance(expected, list):
        return tuple(", ".join(map(str, order)) for order in (expected, expected[::-1]))
    if isinstance(expected, int | Fraction):
        written = (Decimal(each.numerator) / each.denominator for each in (expected, expected + 1))
        return tuple(f"Let me work it out.\n\nThe answer is **{each:f}**." for each in written)
    if opposite := {"yes": "no", "no": "yes", "true": "false", "false": "true"}.get(expected):
        return f"{expected.title()}.", f"{opposite.title()}."
    if re.fullmatch(r"\d{4}-\d\d-\d\d", expected):
        return f"That is {expected}.", f"That is {date.fromisoformat(expected) + timedelta(days=1)}."
    if re.fullmatch(r"[A-G]", expected):
        return f"The answer is {expected}.", f"The answer is {'B' if expected == 'A' else 'A'}."
    return expected, "q" + expected[2:]


def verdicts(case, expected):
    return [decide(case, Reply(text)).verdict for text in replies(expected)]


each_family = pytest.mark.parametrize("name", FAMILIES)
each_level = pytest.mark.parametrize("level", [0, LEVELS])


def test_the_catalogue_is_complete_and_its_names_are_unambiguous():
    topics = {family.topic for family in FAMILIES.values()}
    assert len(family_files.built_in()) == len(FAMILIES) >= 24
    assert FAMILIES.keys() == ORACLES.keys()
    assert not topics & {"", "all", *FAMILIES}
    assert all(family.about and family.size >= 3_000 for family in FAMILIES.values())


@pytest.mark.slow
@each_family
@each_level
def test_the_solver_agrees_with_the_oracle(name, level):
    drawn = cases(name, level)
    assert len({case.prompt for case in drawn}) > len(drawn) / 2 >= 30
    for case in drawn:
        assert agrees(case.reference, ORACLES[name](case.prompt)), case


@pytest.mark.slow
@each_family
@each_level
def test_a_right_reply_passes_and_a_wrong_one_fails(name, level):
    for case in cases(name, level)[:15]:
        assert verdicts(case, ORACLES[name](case.prompt)) == ["pass", "fail"], case


@pytest.mark.parametrize("name", [name for name, family in FAMILIES.items() if family.prerequisites])
@each_level
def test_prerequisites_are_right_and_are_supplied_in_one_sentence(name, level):
    family = FAMILIES[name]
    for case in cases(name, level)[:15]:
        asked = draws.prerequisite_cases(family, case.values)
        for prerequisite, (question, fact) in zip(family.prerequisites, asked, strict=True):
            expected = PREREQUISITES[prerequisite.name](question.prompt)
            assert agrees(question.reference, expected), question
            assert verdicts(question, expected) == ["pass", "fail"], question
            assert "{answer" not in prerequisite.prompt
            assert expected in (fact if isinstance(expected, str) else numbers(fact))
            assert fact.endswith(".") and ". " not in fact


@pytest.mark.parametrize(
    ("name", "feature", "measure"),
    [
        ("liars", "steps", lambda prompt: prompt.count("says that")),
        ("liars", "negations", lambda prompt: prompt.count(" not ")),
        ("boolean-logic", "negations", lambda prompt: prompt.count("not ")),
        ("timeline", "befores", lambda prompt: prompt.count("before")),
        ("precedence", "products", lambda prompt: prompt.count("*")),
        ("needle", "lines", lambda prompt: prompt.count("Locker")),
        ("latest-value", "updates", lambda prompt: prompt.count("Crate " + find(r"is crate (\d+)", prompt))),
        ("table-lookup", "rows", lambda prompt: len(table_in(prompt))),
    ],
)
def test_a_value_that_rules_name_describes_the_prompt(name, feature, measure):
    for case in cases(name, 0) + cases(name, LEVELS):
        assert case.values[feature] == measure(case.prompt)


@pytest.mark.parametrize("name", ["liars", "boolean-logic", "fraction-comparison"])
def test_always_giving_one_answer_passes_about_half(name):
    assert 0.35 < sum(case.reference in ("yes", "true") for case in cases(name, 0)) / len(cases(name, 0)) < 0.65


def test_a_rounded_decimal_is_not_taken_for_the_longer_one():
    case = next(case for case in cases("decimal-comparison", LEVELS) if len(case.reference) > 9)
    assert decide(case, Reply(f"{Decimal(case.reference):.4f}")).verdict == "fail"
