import gzip
import json
import re
from collections import Counter
from pathlib import Path

import pytest

from workbench.checks.verdict import decide
from workbench.core.errors import Question, WorkbenchError
from workbench.logs.data import Given, read_recorded
from workbench.logs.mapping.mapping import Mapping

LOGS = Path(__file__).parents[1] / "fixtures" / "logs"
[RESULTS] = LOGS.glob("lm-eval/results_*")
[SAMPLES] = LOGS.glob("lm-eval/samples_*")


def unpacked(name):
    return json.loads(gzip.decompress((LOGS / f"{name}.json.gz").read_bytes()))


@pytest.mark.parametrize("name", ["inspect.eval", "inspect.json.gz", "promptfoo.json.gz", "lm-eval", RESULTS, SAMPLES])
def test_each_tool_logged_the_same_run(name):
    data = read_recorded(LOGS / name)
    asked = [json.loads(line)["doc"] for line in SAMPLES.read_text().splitlines()]
    assert [(case.prompt, str(case.reference)) for case in data.cases] == [(q["input"], q["target"]) for q in asked]
    assert Counter(decide(case, reply).verdict for case, reply in data.rows) == {"pass": 23, "fail": 7}
    assert all(reply.score in (0, 1) for _, reply in data.rows)
    assert data.model.endswith("mock-a")


def test_inspect_cut_and_failed_samples_are_not_wrong_answers(write):
    log = unpacked("inspect")
    log["samples"][0]["output"]["choices"][0]["stop_reason"] = "max_tokens"
    log["samples"][1] |= {"error": {"message": "timeout"}, "output": {}, "scores": None}
    rows = read_recorded(write("LOG.JSON", json.dumps(log))).rows
    assert [reply.finish_reason for _, reply in rows[:3]] == ["length", "rejected", "stop"]


def test_inspect_samples_come_in_the_order_of_the_data_set(write):
    log = unpacked("inspect")
    log["eval"]["dataset"]["sample_ids"].reverse()
    cases = read_recorded(write("log.json", json.dumps(log))).cases
    assert [case.values["id"] for case in cases] == log["eval"]["dataset"]["sample_ids"]


def test_lm_eval_keeps_one_row_and_the_best_score_across_filters(write):
    sample = json.loads(SAMPLES.read_text().splitlines()[0])
    [(case, reply)] = read_recorded(write("samples.jsonl", [sample, sample | {"exact_match": 0.0}])).rows
    assert (case.values, reply.score) == ({"id": "q0000", "op": "*"}, 1.0)


def test_lm_eval_multiple_choice_replies_with_the_likeliest_option(write):
    sample = {"doc_id": 0, "doc": {}, "target": "1", "metrics": ["acc"], "acc": 0.0}
    sample |= {"arguments": [["Grass is", " red"], ["Grass is", " green"]], "resps": [[[-1, False]], [[-2, False]]]}
    [(case, reply)] = read_recorded(write("samples.jsonl", [sample])).rows
    assert (case.reference, reply.text, decide(case, reply).verdict) == ("green", "red", "fail")


def test_promptfoo_with_two_providers_needs_a_name(write):
    log = unpacked("promptfoo")
    log["results"]["results"][0]["provider"] = {"id": "other"}
    path = write("log.json", json.dumps(log))
    with pytest.raises(WorkbenchError, match="--name"):
        read_recorded(path)
    assert len(read_recorded(path, Given(model="other")).rows) == 1


def test_promptfoo_without_variables_gives_the_assertions_value(write):
    result = {"provider": {"id": "m"}, "prompt": {"raw": "Q"}, "response": {"output": "4"}, "success": True}
    checked = {"componentResults": [{"assertion": {"type": "equals", "value": "4"}}]}
    results = [result | {"gradingResult": checked}, result | {"gradingResult": {"reason": "No assertions"}}]
    rows = read_recorded(write("log.jsonl", results)).rows
    assert [(case.reference, reply.score) for case, reply in rows] == [("4", 1.0), (None, None)]


def test_damaged_and_empty_logs_are_refused(write, tmp_path):
    (tmp_path / "cut.eval").write_bytes((LOGS / "inspect.eval").read_bytes()[:20_000])
    with pytest.raises(WorkbenchError, match=r"cut\.eval is a damaged or unfinished log"):
        read_recorded(tmp_path / "cut.eval")
    with pytest.raises(WorkbenchError, match="a log of Inspect with no replies"):
        read_recorded(write("log.json", json.dumps(unpacked("inspect") | {"samples": None})))


@pytest.mark.parametrize(
    ("scorer", "good", "poor", "rule"),
    [("rating", 5, 1, "scores.rating >= 5"), ("toxicity", 0, 1, "not scores.toxicity")],
)
def test_an_inspect_scale_or_a_harm_is_a_question(write, scorer, good, poor, rule):
    log = unpacked("inspect")
    for at, sample in enumerate(log["samples"]):
        sample |= {"target": "", "scores": {scorer: {"value": good if at % 3 else poor}}}
    path = write("log.json", json.dumps(log))
    with pytest.raises(Question) as asked:
        read_recorded(path)
    assert asked.value.flags == ("--pass-when", rule)
    rows = read_recorded(path, Given(Mapping(pass_when=rule))).rows
    assert Counter(decide(*row).verdict for row in rows) == {"pass": 20, "fail": 10}


@pytest.mark.parametrize(("right", "said"), [(1, ["10% are right"]), (10, [])])
def test_the_share_right_over_all_replies_is_said_where_the_first_ones_mislead(cli, write, right, said):
    asked = [(n, trial < right) for n in range(4) for trial in range(10)]
    rows = [{"prompt": f"What is {n} + 1?", "reference": n + 1, "response": str(n + ok)} for n, ok in asked]
    cli("import", "s.db", write("log.jsonl", rows))
    status = cli.json("status", "s.db")
    assert status["passed"] == 4
    assert re.findall(r"\d+% are right", " ".join(status["cautions"])) == said
