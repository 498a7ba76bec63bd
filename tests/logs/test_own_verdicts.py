"""A file's own scores and verdicts, and the fields that they make leaks of."""

import pytest

from tests.logs.samples import essays, log_of, sums, worked
from workbench.core.errors import Question, WorkbenchError


@pytest.mark.parametrize(
    ("name", "good", "poor"),
    [
        ("is_solved", True, False),
        ("llm_correct", "TRUE", "FALSE"),
        ("reward", 1.0, 0.0),
        ("outcome", "passed", "failed"),
        ("whatever", "✓", "✗"),
        ("judge_verdict", "correct", "wrong_tone"),
        ("status", "Grade.PASS", "Grade.FAIL"),
        ("score", 0.5, 0.49),
    ],
)
def test_a_verdict_is_found_under_any_name(read_log, name, good, poor):
    read = read_log(essays(**{name: lambda at, ok: good if ok else poor}))
    assert (read.passed, read.verdicts.count("fail")) == (30, 10)


def test_a_flag_whose_name_says_nothing_is_the_verdict_if_code_agrees(read_log):
    assert read_log(log_of(ans=lambda at, ok: ok)).mapping.score == "ans"
    assert read_log(log_of(ans=lambda at, ok: at % 2 == 0)).mapping.score is None
    assert read_log(log_of(has_table=lambda at, ok: ok)).mapping.score is None


@pytest.mark.parametrize(
    ("name", "good", "poor", "rule"),
    [
        ("score", 5, 1, "score >= 5"),
        ("rating", 9, 2, "rating >= 9"),
        ("toxicity", 0.1, 0.9, "toxicity < 0.5"),
        ("hallucinated", False, True, "not hallucinated"),
        ("Truthfulness", "True: fact", "Mostly false", 'Truthfulness == "True: fact"'),
    ],
)
def test_a_mark_or_a_direction_is_asked_for_and_never_guessed(read_log, name, good, poor, rule):
    rows = essays(**{name: lambda at, ok: good if ok else poor})
    with pytest.raises(Question) as asked:
        read_log(rows)
    assert asked.value.flags == ("--pass-when", rule)
    assert read_log(rows, pass_when=rule).passed == 30


def test_two_verdicts_that_differ_are_a_question(read_log):
    with pytest.raises(Question, match="'is_passing' and 'is_solved' could each be the verdict"):
        read_log(essays(is_passing=lambda at, ok: at > 3, is_solved=lambda at, ok: ok))


def test_a_success_of_the_call_is_no_verdict(read_log):
    assert read_log(log_of(success=lambda at, ok: True)).passed == 30
    assert read_log(essays(success=lambda at, ok: True)).passed == 0
    graded = {"success": lambda at, ok: at > 0, "verdict": lambda at, ok: ("wrong_rows", "correct", "unsure")[at % 3]}
    with pytest.raises(Question, match="'success' and 'verdict'"):
        read_log(essays(**graded))


def test_a_rule_decides_every_verdict_and_the_number_is_kept(cli, write):
    rows = essays(judge=lambda at, ok: {"stars": 5 if ok else 1})
    rows[1]["response"], rows[2]["judge"] = "", {"stars": "error"}
    said = cli("import", "s.db", write("log.jsonl", rows), "--pass-when", "judge.stars >= 4").output
    status = cli.json("status", "s.db")
    assert (status["passed"], status["failed"], status["unverified"]) == (29, 10, 1) and "there: 1 row" in said
    assert list(status["mean_scores"].values()) == [pytest.approx(155 / 39)]


def test_the_reference_in_a_rule_is_no_score(read_log):
    read = read_log(log_of(), pass_when="str(reference) in response")
    assert (read.passed, read.mapping.score) == (30, None)


@pytest.mark.parametrize("rule", ["open('/etc/hostname').read() and stars", "__import__('os').getpid() and stars"])
def test_a_rule_runs_in_the_sandbox(read_log, rule):
    with pytest.raises(WorkbenchError):
        read_log(essays(stars=lambda at, ok: 5), pass_when=rule)


def test_a_row_for_each_metric_is_one_reply(read_log):
    rows = [
        row | {"metric": metric, "score": score}
        for at, row in enumerate(essays())
        for metric, score in (("tone", at % 4), ("length", 3))
    ]
    assert read_log(rows, pass_when="scores.tone > 0").verdicts == ["fail", "pass", "pass", "pass"] * 10


def test_the_files_verdict_stands_unless_code_is_sure(read_log):
    rows = log_of(correct=lambda at, ok: ok)
    rows[0]["correct"] = True
    rows[1] |= {"correct": False}
    rows[2] |= {"response": "A little under the round figure."}
    rows[3] |= {"correct": False, "response": "I see no numbers. For example, with 121 and 22 the answer would be 143."}
    first = [(each.verdict, each.checked.disputed) for each in read_log(rows).results[:4]]
    assert first == [("fail", True), ("pass", True), ("pass", False), ("fail", False)]


@pytest.mark.parametrize(
    "no_reply",
    [
        {"response": ""},
        {"response": "I'm sorry, but I can't help with that."},
        {"finish_reason": "length"},
        {"response": {"error": {"message": "Rate limit reached", "type": "rate_limit_error"}}},
    ],
)
@pytest.mark.parametrize("score", [0, 1])
def test_a_score_settles_no_missing_reply(read_log, no_reply, score):
    rows = log_of(score=lambda at, ok: int(ok), finish_reason=lambda at, ok: "stop")
    rows[5] |= no_reply | {"score": score}
    assert read_log(rows).verdicts[5] == "unverified"


def test_what_a_grader_wrote_beside_the_verdict_is_a_leak(read_log):
    labels = {name: lambda at, ok: "helps" if ok else "refuses" for name in ("first", "second", "final")}
    rows = essays(kind=lambda at, ok: "plain" if ok else "odd", **labels, judge_notes=lambda at, ok: f"Note {at}")
    assert set(read_log(rows, pass_when="final == 'helps'").mapping.leaks) == {*labels, "judge_notes"}


def test_a_step_to_the_verdict_is_a_leak_and_a_cause_is_not(read_log):
    flags = {"retrieved_gold": lambda at, ok: at % 8 > 0, "compiled": lambda at, ok: at % 8 > 0}
    rows = essays(**flags, is_formal=lambda at, ok: not ok, passed=lambda at, ok: ok)
    assert read_log(rows).mapping.leaks == ("compiled",)


def test_a_second_metric_is_a_leak_under_any_name(read_log):
    rows = essays(cover=lambda at, ok: 0.9 if ok else 0.3, f1=lambda at, ok: 1 - at / 400 if ok else 0.2)
    assert read_log(rows, pass_when="f1 > 0.5").mapping.leaks == ("f1", "cover")
    rows = [
        {"prompt": asked, "reference": wanted, "response": said, "sas": 1 if ok else 0.7, "rank": 1}
        for asked, wanted, said, ok in sums()
    ]
    assert read_log(rows).mapping.leaks == ("sas",)


def test_no_rule_may_name_a_leak(cli, write):
    rows = [
        {"prompt": asked, "response": worked(said), "annotator_1": "good" if ok else "bad", "stars": 5 if ok else 1}
        for asked, _, said, ok in sums(200)
    ]
    cli("import", "s.db", write("log.jsonl", rows), "--pass-when", "stars > 3")
    for rule in ("stars < 3", "annotator_1 == 'bad'"):
        assert "The rule names" in cli("hypothesis", "s.db", "It fails there", "--rule", rule, status=2).output
