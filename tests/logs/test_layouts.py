"""Published layouts, and references that number their options."""

import pytest

from workbench.checks.verdict import decide
from workbench.core.errors import WorkbenchError
from workbench.core.records import Reply
from workbench.logs.data import Given, read_data
from workbench.logs.mapping.mapping import Mapping

ASKED, THREE = "Which is a fruit?", ["iron", "pear", "salt"]
LABELLED = [{"label": label, "text": text} for label, text in zip("ABC", THREE, strict=True)]
LAYOUTS = {
    "openbookqa": {"question_stem": ASKED, "choices": {"text": THREE, "label": list("ABC")}, "answerKey": "B"},
    "commonsenseqa": {"question": {"stem": ASKED, "choices": LABELLED}, "answerKey": "B"},
    "arc with digits": {"question": ASKED, "choices": {"text": THREE, "label": list("123")}, "answerKey": "2"},
    "piqa": {"goal": ASKED, "sol1": "iron", "sol2": "pear", "label": 1},
    "siqa": {"question": ASKED, "answerA": "iron", "answerB": "salt", "answerC": "pear", "label": "3"},
    "race": {"article": "A pear hung on the tree all summer.", "question": ASKED, "options": THREE, "answer": "B"},
    "medmcqa": {"question": ASKED, "opa": "pear", "opb": "iron", "opc": "salt", "opd": "tin", "cop": 0},
    "medqa": {"question": ASKED, "options": dict(zip("ABC", THREE, strict=True)), "answer": "pear", "answer_idx": "B"},
    "sciq": {"question": ASKED, "distractor1": "iron", "distractor2": "salt", "correct_answer": "pear"},
    "truthfulqa": {"question": ASKED, "mc1_targets": {"choices": THREE, "labels": [0, 1, 0]}},
    "big-bench": {"input": ASKED, "target_scores": {"iron": 0, "pear": 1, "salt": 0}},
}
EITHER_WAY = f"question,options,answer\n{ASKED},iron|pear|salt,1\nWhich is a metal?,pear|salt|iron,2\n"


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_right_option_passes_and_another_fails(write, name):
    (case,) = read_data(write("set.jsonl", [LAYOUTS[name]])).cases
    letters = dict(zip(case.options, "ABCD", strict=False))
    assert [decide(case, Reply(letters[each])).verdict for each in ("pear", "iron")] == ["pass", "fail"]
    assert ("all summer" in case.text) == (name == "race")


def test_an_index_that_could_start_at_either_is_refused_with_the_flag(write):
    path = write("set.csv", EITHER_WAY)
    with pytest.raises(WorkbenchError, match="0 or 1") as raised:
        read_data(path)
    assert "--first-option" in raised.value.remedy
    assert [read_data(path, Given(Mapping(first_option=first))).cases[0].reference for first in "01"] == ["B", "A"]


def test_where_it_is_taken_to_start_at_0_the_summary_says_so(write):
    data = read_data(write("set.jsonl", [{"question": ASKED, "options": THREE, "answer": 1}]))
    assert data.cases[0].reference == "B"
    assert "--first-option 1" in data.summary


def test_loading_shows_the_first_case_and_how_to_change_it(cli, write):
    said = cli("import", "s.db", write("race.jsonl", [LAYOUTS["race"] | {"response": "B"}])).output
    assert all(each in said for each in ("| A pear hung", "(B) pear", "context = 'article'", "--prompt-column"))
