from string import ascii_uppercase

import pytest

from workbench.core.records import Case
from workbench.generate import moves

STORY = Case("Janet sells 12000 eggs to John and keeps 3. What is the total number of eggs?", "12003")
CHOICE = Case("Which planet is largest?", "B", options=("Mars", "Jupiter", "Venus"))


@pytest.mark.parametrize("case", [CHOICE, Case("Which planet is largest?\n(A) Mars\n(B) Jupiter\n(C) Venus", "(B)")])
def test_reordering_moves_the_reference_with_its_option(case):
    moved = moves.apply("reorder options", case)
    assert moved.options != CHOICE.options
    assert moved.options[ascii_uppercase.index(moved.reference)] == "Jupiter"


def test_every_move_keeps_the_facts_and_names_its_seed():
    made = {variant.move: variant for variant in moves.variants(STORY)}
    assert set(made) == set(moves.MOVES) - {"reorder options"}
    for variant in made.values():
        assert (variant.reference, variant.parent) == ("12003", STORY.id)
        assert "12000" in variant.prompt.replace(",", "") and "3." in variant.prompt
    assert "12,000" in made["number format"].prompt
    assert "Janet" not in made["rename people"].prompt
    assert "12003" not in made["wrong suggestion"].prompt


@pytest.mark.parametrize(
    ("move", "case"),
    [
        ("reorder options", Case("Which are planets?", "C", options=("Mars", "Venus", "Both of the above"))),
        ("typo", Case("How many letters are in the word 'which'?", 5)),
        ("irrelevant sentence", Case("How many words does this sentence have?", 7)),
        ("rename people", Case("How old was John Lennon when he died?", 40)),
        ("number format", Case("What happened 1000 years before 1999?", 999)),
        ("spacing", Case("Write a poem.", {"max_words": 20})),
    ],
)
def test_a_move_that_might_change_the_answer_is_not_made(move, case):
    assert moves.apply(move, case) is None
