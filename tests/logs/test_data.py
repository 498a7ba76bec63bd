"""What the columns of a data file mean."""

import re

import pytest

from workbench.checks.custom import CUSTOM
from workbench.checks.verdict import decide
from workbench.core.errors import WorkbenchError
from workbench.core.messages import Message
from workbench.logs.data import Given, read_data, read_recorded
from workbench.logs.mapping.mapping import Mapping

COLOURS = ["red", "green", "blue"]


@pytest.fixture
def one(write):
    """The case and reply of a file with this one row."""
    return lambda **row: read_recorded(write("a.jsonl", [row])).rows[0]


@pytest.fixture
def references(write):
    return lambda content, name="a.csv": [case.reference for case, _ in read_data(write(name, content)).rows]


def test_the_users_columns_come_before_the_usual_names(write):
    path = write("a.csv", "Frage,prompt,answer,gold\nWarum,template 1,x,y\n")
    [(case, reply)] = read_data(path, Given(Mapping(prompt="frage", reference="answer", score="none"))).rows
    assert (case.prompt, case.reference, reply) == ("Warum", "x", None)
    assert case.values == {"prompt": "template 1", "gold": "y"}
    with pytest.raises(WorkbenchError, match="no column 'Antwort'"):
        read_data(path, Given(Mapping(reference="Antwort")))


def test_beside_a_ground_truth_the_answer_is_the_models(one):
    case, reply = one(question="Q", answer="4", groundTruth="5")
    assert (case.reference, reply.text) == ("5", "4")


def test_a_lone_output_is_expected_unless_the_file_is_imported(write):
    path = write("a.jsonl", [{"instruction": "Add.", "input": "1, 2", "output": "3"}])
    [(case, reply)] = read_data(path).rows
    assert (case.prompt, case.reference, reply) == ("Add.\n\n1, 2", "3", None)
    [(case, reply)] = read_recorded(path).rows
    assert (case.reference, reply.text) == (None, "3")


def test_a_school_grade_and_a_reviewers_check_are_metadata(one):
    case, reply = one(prompt="Q", answer=1, grade=7, check="looks fine")
    assert (case.values, case.check, reply) == ({"grade": 7, "check": "looks fine"}, None, None)


def test_a_file_names_built_in_checkers_only(one):
    assert one(prompt="Q", answer=1, check="exact")[0].check == "exact"
    with pytest.raises(WorkbenchError, match="row 1: a data file may not name a Python checker"):
        one(prompt="Q", answer=1, check=f"{CUSTOM}mine.py:check")


@pytest.mark.parametrize(
    ("cell", "reference"),
    [
        ("0", "0"),
        ("false", "false"),
        ("007", "007"),
        ('"[""a"", ""b""]"', ["a", "b"]),
        ("\"['a', 'b']\"", ["a", "b"]),
        ("['New York' 'NYC']", ["New York", "NYC"]),
        ('"[1, 2]"', "[1, 2]"),
        ('"1,5"', "1,5"),
        ("Nine less two. #### 7", "7"),
        ("a; b", "a; b"),
        (" ", None),
    ],
)
def test_a_reference_in_a_cell(references, cell, reference):
    assert references(f"prompt,answer\nQ,{cell}\n") == [reference]


def test_semicolons_part_answers_under_a_plural_header(references):
    assert references("prompt,Correct Answers\nQ,a; b\n") == [["a", "b"]]


def test_decimal_commas_are_judged_from_the_whole_table(references):
    assert references("prompt;answer\nA;1,5\nB;1,250\nC;12.000\nD;-2 500,25\n") == ["1.5", "1.250", "12000", "-2500.25"]
    assert references("prompt;answer;weight\nA;1,250;0,5\n") == ["1.250"]
    assert references("prompt\tanswer\nA\t1,5\nB\t2500,25\n") == ["1.5", "2500.25"]
    assert references("prompt\tanswer\tsize\nA\t1,000\t1024,16\n") == ["1,000"]
    assert references("prompt;answer\nA;1.5\nB;1,250\n") == ["1.5", "1,250"]
    with pytest.raises(WorkbenchError, match=re.escape("row 3: the reference 1,250 may mean 1250 or 1.250")):
        references("prompt;answer\nA;7\nB;1,250\n")


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("3", 3),
        ("1.5E+00", 1.5),
        ("2,500.25", 2500.25),
        ("１．５", 1.5),
        ("−2", -2),
        ("TRUE", True),
        ("007", "007"),
        ("12e45", "12e45"),
        ("2²", "2²"),
        ("01/02/2024", "01/02/2024"),
        ("NaN", None),
    ],
)
def test_metadata_in_a_cell(write, cell, value):
    [case] = read_data(write("a.csv", f'prompt,extra\nQ,"{cell}"\n')).cases
    assert repr(case.values.get("extra")) == repr(value)


def test_nested_metadata_is_flattened(one):
    assert one(prompt="Q", metadata={"topic": "sums"}, size=float("inf"))[0].values == {"topic": "sums"}


@pytest.mark.parametrize(
    "row",
    [
        {"options": COLOURS},
        {"choices": "['red', 'green', 'blue']"},
        {"choices": "A. red | B. green | C. blue"},
        {"choices": {"text": COLOURS, "label": ["A", "B", "C"]}},
        {"A": "red", "B": "green", "C": "blue", "D": None},
        {"option_1": "red", "option_2": "green", "option_3": "blue"},
    ],
)
def test_options(one, row):
    assert one(question="Q", answer="B", **row)[0].options == tuple(COLOURS)


@pytest.mark.parametrize(
    ("written", "read"), [([0, 2], ["A", "C"]), ([1, 3], ["A", "C"]), ([1, 2], ["B", "C"]), ([2.0, None], ["C", None])]
)
def test_numbers_count_the_options(references, written, read):
    assert references([{"prompt": "Q", "choices": COLOURS, "answer": each} for each in written], "a.jsonl") == read


def test_numbers_that_are_the_options_stay(references):
    assert references("prompt,A,B,C,answer\nQ,2,4,6,2\n") == ["2"]


def test_a_sheet_must_show_where_its_count_starts(references):
    with pytest.raises(WorkbenchError, match="whether the first is 0 or 1"):
        references("prompt,A,B,C,answer\nQ,red,green,blue,2\n")


def test_a_headerless_quiz(write):
    [case] = read_data(write("a.csv", "Colour of grass,red,green,blue,B\n")).cases
    assert (case.prompt, case.options, case.reference) == ("Colour of grass", tuple(COLOURS), "B")


@pytest.mark.parametrize(
    "row",
    [
        {"messages": [{"role": "system", "content": "S"}, {"role": "user", "content": "Q"}], "response": "R"},
        {"conversations": [{"from": "human", "value": "Q"}, {"from": "gpt", "value": "R"}], "system": "S"},
        {
            "messages": [
                {"role": "developer", "content": "S"},
                {"role": "user", "content": [{"type": "text", "text": "Q"}]},
                {"role": "assistant", "content": "R"},
            ]
        },
        {"system": "S", "prompt": "Q", "response": {"choices": [{"message": {"role": "assistant", "content": "R"}}]}},
        {"context": [{"role": "system", "content": "S"}], "prompt": "Q", "response": "R"},
    ],
)
def test_chats(one, row):
    case, reply = one(**row)
    assert (case.context, case.prompt, reply.text) == ((Message("system", "S"),), "Q", "R")


def test_a_prompt_that_only_looks_like_a_chat(one):
    assert one(prompt='[{"a": 1}]')[0].prompt == '[{"a": 1}]'


def test_a_passage_comes_before_its_question(one):
    assert one(context=["One.", "Two."], question="Q")[0].prompt == "One.\n\nTwo.\n\nQ"


def test_a_cut_reply_is_not_a_failure(one):
    assert decide(*one(prompt="Q", reference=5, response="4", stop_reason="max_tokens")).verdict == "unverified"


@pytest.mark.parametrize("blank", [None, "", "  ", [], [""], float("nan")])
@pytest.mark.parametrize("response", ["", "None", "4"])
def test_a_blank_reference_never_passes(one, blank, response):
    assert decide(*one(prompt="Q", reference=blank, response=response)).verdict == "unverified"


@pytest.mark.parametrize(
    ("written", "score"),
    [(0, 0.0), (True, 1.0), ("PASS", 1.0), ("I", 0.0), ("0,25", 0.25), ("80%", 0.8), ("n/a", None)],
)
def test_scores(one, written, score):
    assert one(prompt="Q", response="R", score=written)[1].score == score


def test_a_score_on_another_scale_is_refused(one):
    with pytest.raises(WorkbenchError, match=r"nothing says which of them pass.*--pass-when"):
        one(prompt="Q", score=7)
