"""One grading for a data set, and the signs that its reading is wrong."""

import json

import pytest

from tests.logs.samples import INTENTS, intents, log_of, sums, worked
from workbench.core.errors import Question


@pytest.mark.parametrize(
    ("reply", "verdict", "symptom"),
    [
        ("Change PIN.", "pass", None),
        ("Intent: change_pin", "pass", None),
        ("pin_blocked", "fail", "wrong label"),
        ("change_pin, lost_card", "fail", "invalid output"),
        ("change_pin_abroad", "fail", "invalid output"),
        ("something about a bank", "fail", "invalid output"),
    ],
)
def test_a_closed_set_takes_exactly_one_label(read_log, reply, verdict, symptom):
    read = read_log(intents([reply]))
    assert set(read.grading.labels) == set(INTENTS)
    assert (read.verdicts[0], read.results[0].checked.symptom, read.verdicts[1:]) == (verdict, symptom, ["pass"] * 39)


def test_a_negated_label_is_the_other_one(read_log):
    labels = ("toxic", "non-toxic") * 10
    rows = [{"prompt": f"Rate remark {at}.", "label": each, "response": "non-toxic"} for at, each in enumerate(labels)]
    assert read_log(rows).verdicts == ["fail", "pass"] * 10


def test_python_values_in_json_are_compared_as_values(read_log):
    pairs = [("{1: 'a'}", "{1:'a'}"), ("'Ab'", "'ab'"), ("[1, 2]", "[2, 1]"), ("(3,)", "(3,)"), ("'5'", "'5'")] * 4
    rows = [
        {"question": f"What does f({at}) return?", "answer": wanted}
        | {"output": [f"It gives {wanted} or so.\n{json.dumps({'reasoning': 'By hand.', 'answer': said})}"]}
        for at, (wanted, said) in enumerate(pairs)
    ]
    read = read_log(rows)
    assert (read.grading.checker, read.grading.answer_in) == ("literal", "answer")
    assert read.verdicts == ["pass", "fail", "fail", "pass", "pass"] * 4


def test_case_counts_where_it_is_the_task(read_log):
    words = [f"word{letter}" for letter in "abcdefghij"]
    rows = [{"prompt": f"Put in uppercase: {each}", "reference": each.upper(), "response": each} for each in words]
    rows[0]["response"] = "WORDA"
    assert read_log(rows).verdicts == ["pass"] + ["fail"] * 9


def test_each_task_has_its_own_grading(read_log):
    labelled = [{"prompt": e["text"], "reference": e["gold"], "response": e["prediction"]} for e in intents()]
    read = read_log(log_of(task=lambda at, ok: "sums") + [row | {"task": "intents"} for row in labelled])
    assert {name: each.checker for name, each in read.grading.tasks.items()} == {"sums": "number", "intents": "label"}


def test_a_mixed_file_is_graded_row_by_row(read_log):
    others = [
        {"prompt": f"Is {at} even?", "reference": "no" if at % 2 else "yes", "response": "No."} for at in range(40)
    ]
    read = read_log(log_of() + others)
    assert (read.grading.checker, read.passed) == (None, 50)


def misread():
    """The references belong to other rows."""
    return [{"question": asked, "gold": wanted + 1000, "output": worked(said)} for asked, wanted, said, _ in sums(200)]


def test_a_guess_under_which_nothing_passes_is_a_question(read_log):
    with pytest.raises(Question, match="Almost nothing passes"):
        read_log(misread())


def test_a_reading_in_doubt_is_the_headline_until_it_is_accepted(cli, write):
    told = "--response-column", "output", "--reference-column", "gold"
    cli("import", "s.db", write("log.jsonl", misread()), *told)
    assert "Almost nothing passes" in cli("status", "s.db").stdout.splitlines()[1]
    cli("reading", "s.db", "--accept")
    assert "Almost nothing passes" not in cli("status", "s.db").output


@pytest.mark.model
def test_no_mode_is_confirmed_from_a_reading_in_doubt(cli, write):
    rows = [
        {
            "prompt": asked,
            "reference": wanted,
            "response": worked(wanted if ok else 7),
            "correct": True,
            "kind": "ab"[ok],
        }
        for asked, wanted, _, ok in sums(300, wrong_every=3)
    ]
    for row in rows[::15]:
        row["kind"] = "b"
    cli("import", "s.db", write("log.jsonl", rows), "--use", "kind")
    assert "confirmed" not in {each["status"] for each in cli.json("modes", "s.db")}
    cli("reading", "s.db", "--accept")
    assert "confirmed" in {each["status"] for each in cli.json("modes", "s.db")}


def test_a_key_outranks_the_same_key_in_a_nested_list_of_runners_up(read_log):
    teams = "billing", "shipping", "returns"
    replies = [{"team": each, "others": [{"team": other} for other in teams if other != each]} for each in teams]
    rows = [
        {
            "prompt": f"Route ticket {at}.",
            "reference": teams[at % 3],
            "response": json.dumps(replies[at % 3 * (at > 5)]),
        }
        for at in range(60)
    ]
    assert read_log(rows).passed == 56
