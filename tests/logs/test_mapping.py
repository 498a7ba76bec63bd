"""Which field is which, in layouts that nobody has named for us."""

import json
import shlex
from pathlib import Path

import pytest

from tests.logs.samples import essays, log_of, sums, worked
from workbench.core.errors import Question
from workbench.logs import responses
from workbench.logs.data import Given, read_recorded
from workbench.logs.mapping.mapping import Mapping
from workbench.modes.features import reply_features


@pytest.mark.parametrize(
    "names",
    [
        ("user_query", "gt_answer", "llm_response"),
        ("Problem Text", "Golden Answer", "Model Output"),
        ("question", "truth", "answer"),
        ("question", "answer", "gpt4"),
        ("q", "target", "generated_text"),
    ],
)
def test_the_parts_of_a_name_are_hints(read_log, names):
    read = read_log(log_of(*names))
    assert (read.mapping.prompt, read.mapping.reference, read.mapping.reply) == names
    assert read.passed == 30


def test_fields_may_be_nested_and_wrapped(read_log):
    rows = [
        {"item": {"question": asked}, "ground_truth": {"target": [str(wanted)]}, "run": {"outputs": [worked(said)]}}
        for asked, wanted, said, _ in sums()
    ]
    read = read_log(rows)
    assert (read.mapping.prompt, read.mapping.reply, read.passed) == ("item.question", "run.outputs", 30)


@pytest.mark.parametrize(
    "laid_out",
    [
        lambda rows: {"config": {"seed": 1}, "report": {"results": rows}},
        lambda rows: {f"q{at}": row for at, row in enumerate(rows)},
        lambda rows: [{"run": "nightly", "temperature": 0}, *rows],
        lambda rows: {"by_kind": {"even": {"rows": rows[::2]}, "odd": {"rows": rows[1::2]}}, "rows": rows},
        lambda rows: {"results": rows, "failures": rows[::4]},
    ],
    ids=["under a key", "by id", "after a header", "again by kind", "again as failures"],
)
def test_rows_are_found_wherever_they_lie(read_log, laid_out):
    assert read_log(laid_out(log_of())).verdicts == read_log(log_of()).verdicts


def test_the_extracted_answer_is_told_from_the_whole_reply(read_log):
    rows = [
        {"question": asked, "generated_hints": "Think of the hundreds, and then of the tens and the ones. " * 2}
        | {"final_solution": worked(said), "pred": said, "gold": wanted}
        for asked, wanted, said, _ in sums()
    ]
    mapping = read_log(rows).mapping
    assert (mapping.reply, mapping.answer, mapping.leaks) == ("final_solution", "pred", ("pred",))


def test_a_tools_result_is_not_the_reply(read_log):
    rows = log_of(reply="prediction", steps=lambda at, ok: [{"tool_output": f"The calculator printed {at}. " * 9}])
    assert read_log(rows).mapping.reply == "prediction"


def test_wrong_answers_are_not_the_reference(read_log):
    rows = log_of(reference="best_answer", incorrect_answers=lambda at, ok: 143 + 10 * at)
    assert read_log(rows).mapping.reference == "best_answer"


def test_a_category_that_replies_mention_is_not_the_reference(read_log):
    kinds = "join", "limit", "having"
    rows = [
        {"question": f"List the rows of table {at}.", "category": kinds[at % 3]}
        | {"generated_sql": f"SELECT name, price FROM table_{at} {kinds[at % 3]} other_{at}"}
        for at in range(60)
    ]
    assert read_log(rows).mapping.reference is None


def test_an_answer_that_repeats_even_the_failing_replies_is_not_the_reference(read_log):
    rows = [{"prompt": asked, "response": worked(said), "answer": said, "correct": ok} for asked, _, said, ok in sums()]
    read = read_log(rows)
    assert (read.mapping.reference, read.mapping.answer, read.passed) == (None, "answer", 30)


def test_a_scored_solution_is_the_models(read_log):
    rows = [{"prompt": asked, "solution": worked(said), "is_solved": ok} for asked, _, said, ok in sums()]
    assert read_log(rows).mapping.reply == "solution"


def test_candidates_are_options_where_the_reference_is_a_position(read_log):
    rows = [
        {"question": asked, "candidates": [wanted, wanted + 1], "answer": 0, "response": "A"}
        for asked, wanted, *_ in sums()
    ]
    assert read_log(rows).passed == 40


def test_two_fields_that_could_be_the_reply_are_a_question(read_log):
    rows = log_of(reply="output_a", output_b=lambda at, ok: f"Taking it slowly, one digit at a time: {113 + 10 * at}.")
    with pytest.raises(Question, match="could each be the reply"):
        read_log(rows)


def test_a_question_shows_each_field_and_a_command_that_works(cli, write):
    rows = [{"frage": asked + " Bitte rechnen.", "antwort": worked(said), "n": 1} for asked, _, said, _ in sums()]
    said = cli("import", "s.db", write("log.jsonl", rows), "--response-column", "none", status=2).output
    assert "What is 100 + 13?" in said and "the same in every row" in said and not Path("s.db").exists()
    rated = write("my log.jsonl", essays(rating=lambda at, ok: 5 if ok else 1))
    asked = cli("import", "s.db", rated, status=2).output
    (pasted,) = [line for line in asked.splitlines() if line.strip().startswith("workbench import")]
    cli(*shlex.split(pasted)[1:])
    assert cli.json("status", "s.db")["passed"] == 30


def test_a_missing_field_gets_the_near_ones(cli, write):
    said = cli("import", "s.db", write("log.jsonl", log_of()), "--response-column", "responce", status=2).output
    assert "'responce'" in said and "response" in said


def test_a_dry_run_shows_the_reading_and_stores_nothing(cli, write):
    said = cli("import", "s.db", write("log.jsonl", log_of("query", "gt", "llm_reply")), "--dry-run").output
    assert "30 pass, 10 fail" in said and "Graded as a number" in said and not Path("s.db").exists()


def test_a_saved_mapping_reads_the_same_way(cli, write):
    log = write("log.jsonl", log_of("x", "y", "z", stars=lambda at, ok: 5 if at < 7 else 1))
    told = "--prompt-column", "x", "--reference-column", "y", "--response-column", "z", "--pass-when", "stars > 3"
    cli("import", "a.db", log, *told, "--save-mapping", "m.toml")
    cli("import", "b.db", log, "--mapping", "m.toml")
    assert cli.json("cases", "a.db") == cli.json("cases", "b.db") and cli.json("status", "b.db")["passed"] == 7
    assert cli.json("reading", "b.db")[0]["mapping"]["pass_when"] == "stars > 3"


def test_a_later_file_is_read_as_the_earlier_one_was(cli, write):
    rows = log_of("x", "y", "z")
    told = "--prompt-column", "x", "--reference-column", "y", "--response-column", "z"
    cli("import", "s.db", write("monday.jsonl", rows[:20]), *told)
    cli("import", "s.db", write("tuesday.jsonl", rows[20:]))
    assert cli.json("status", "s.db")["passed"] == 30


def test_a_mapping_makes_a_prompt_and_a_record_of_several_fields(cli, write):
    rows = [
        {"paper": at, "outcome": "pain", "n": 20 + at, "mean": None, "output": f"arm:\n  n: {20 + at % 9}\n  mean: x"}
        for at in range(12)
    ]
    written = 'prompt = ["paper", "outcome"]\nreply = "output"\n[reference]\narm.n = "n"\narm.mean = "mean"\n'
    mapping = write("m.toml", f'{written}[grading]\nchecker = "record:x"\n')
    cli("import", "s.db", write("log.jsonl", rows), "--mapping", mapping)
    cases = cli.json("cases", "s.db")
    assert [each["verdict"] for each in cases] == ["pass"] * 9 + ["fail"] * 3
    assert cases[3]["prompt"].split() == ["paper:", "3", "outcome:", "pain"]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ('promt = "x"', "Did you mean prompt?"),
        ("prompt = ", "not valid TOML"),
        ("prompt = 3", "prompt is not valid"),
        ('[grading]\nchecker = "python/os:system"', "may not name a Python checker"),
    ],
)
def test_a_bad_mapping_is_refused(cli, write, written, said):
    mapping = write("m.toml", written)
    assert said in cli("import", "s.db", write("log.jsonl", log_of()), "--mapping", mapping, status=2).output


def of_two_models(column, good, bad):
    return [
        {"prompt": asked, "reference": wanted, "response": str(wanted + (name == bad)), column: name}
        for asked, wanted, *_ in sums()
        for name in (good, bad)
    ]


@pytest.mark.parametrize(
    ("column", "good", "bad"), [("model", "good", "bad"), ("who", "gpt-4o", "llama-8b"), ("agent", "new", "old")]
)
def test_several_models_are_never_mixed(cli, write, column, good, bad):
    log = write("log.jsonl", of_two_models(column, good, bad))
    assert f"{good} (40), {bad} (40)" in cli("import", "s.db", log, status=2).output
    cli("import", "s.db", log, "--name", bad)
    assert [each["verdict"] for each in cli.json("cases", "s.db")] == ["fail"] * 40


def test_a_name_picks_among_the_values_of_any_column_or_among_columns(read_log):
    assert read_log(of_two_models("setup", "plain", "tuned"), model="tuned").verdicts == ["fail"] * 40
    rows = log_of(reply="alpha_response", beta_response=lambda at, ok: f"It is {113 + 10 * min(at, 9)}.")
    assert (read_log(rows, model="alpha").passed, read_log(rows, model="beta").passed) == (30, 10)


def test_named_ways_of_trying_a_prompt_are_cases_and_numbered_ones_repeats(read_log):
    ways, again = read_log(of_two_models("setup", "plain", "tuned")), read_log(of_two_models("setup", "v1", "v2"))
    assert (len(ways.data.cases), len(again.data.cases)) == (80, 40)
    turned = read_log(of_two_models("setup", "plain", "tuned")[::-1])
    assert {json.dumps([e.case.id, e.verdict]) for e in ways.results} == {
        json.dumps([e.case.id, e.verdict]) for e in turned.results
    }


def test_names_in_another_language_leave_it_to_the_rows(read_log):
    read = read_log(log_of("Frage", "Lösung", "Antwort"))
    assert (read.mapping.prompt, read.mapping.reference, read.mapping.reply) == ("Frage", "Lösung", "Antwort")


def test_a_judgement_in_the_references_own_labels_is_the_reply(read_log):
    rows = [
        {"question": f"Is claim {at} made up?", "ground_truth": wanted, "judgement": wanted if at % 4 else "Yes"}
        for at, wanted in enumerate(["No", "Yes"] * 20)
    ]
    assert read_log(rows).verdicts == ["fail", "pass", "pass", "pass"] * 10
    graded = [
        row | {"response": row["judgement"], "judgement": "Yes" if at % 4 else "No"} for at, row in enumerate(rows)
    ]
    assert (read_log(graded).mapping.reply, read_log(graded).mapping.score) == ("response", "judgement")


@pytest.mark.parametrize(
    "sampled",
    [
        lambda said, ok: {"responses": [worked(said), worked(0)]},
        lambda said, ok: {"code": [worked(said), worked(0)], "pred": [said, 0], "score": [ok, False]},
        lambda said, ok: {"outputs": [{"content": worked(said), "correct": ok}, {"content": "0", "correct": False}]},
    ],
)
def test_several_samples_in_a_row_are_repeats(read_log, sampled):
    read = read_log([{"problem": asked, "gt": wanted} | sampled(said, ok) for asked, wanted, said, ok in sums()])
    assert (len(read.data.cases), read.verdicts[::2].count("pass"), set(read.verdicts[1::2])) == (40, 30, {"fail"})


def test_the_items_of_one_answer_are_no_samples(read_log):
    rows = [
        {"prompt": f"Name the neighbours of {n}.", "gold": [n - 1, n + 1], "outputs": [n - 1, n + 1]} for n in range(9)
    ]
    assert read_log(rows).verdicts == ["pass"] * 9


def test_code_that_was_cut_from_the_reply_is_not_the_reference(read_log):
    programs = [f"def solve_{at}(numbers):\n    return sum(numbers) + {at}" for at in range(40)]
    rows = [
        {"question": f"Write solve_{at}.", "output": f"```python\n{each}\n```", "code": each, "passed": at % 2 == 0}
        for at, each in enumerate(programs)
    ]
    assert read_log(rows).mapping.reference is None


def test_messages_with_no_roles_take_turns(read_log):
    read = read_log([{"messages": [asked, worked(said)], "answer": wanted} for asked, wanted, said, _ in sums()])
    assert (read.data.cases[0].prompt, read.passed) == ("What is 100 + 13?", 30)


@pytest.mark.parametrize("name", ["right_team", "expected_department", "Correct Queue"])
def test_a_reference_is_found_by_its_labels_though_the_model_is_at_chance(read_log, name):
    teams = "billing", "shipping", "returns", "account"
    rows = [
        {"ticket": f"My trouble is number {n}.", name: teams[n % 4], "model_reply": teams[n // 20].title()}
        for n in range(40)
    ]
    read = read_log(rows)
    assert (read.mapping.reference, read.passed) == (name, 10)


def test_a_list_of_one_answer_from_an_api_is_that_answer():
    answer = {"object": "chat.completion", "choices": [{"message": {"role": "assistant", "content": "It is 4."}}]}
    assert responses.read([answer]).text == "It is 4."


@pytest.mark.parametrize("noun", [" Answer", ""])
def test_labels_that_say_right_and_wrong_are_a_grade_though_the_field_is_called_label(read_log, noun):
    grades = f"Correct{noun}", f"Incorrect{noun}", "Refusal", "Refusal"
    rows = [
        {
            "question": f"Why did firm {at} shrink?",
            "gold_answer": f"Its sales in region {at} fell, and it sold a plant.",
            "model_answer": f"Sales were lower in that region, number {at}, than the year before.",
            "label": grades[at % 4],
        }
        for at in range(40)
    ]
    with pytest.raises(Question) as asked:
        read_log(rows)
    assert asked.value.flags == ("--pass-when", f'label == "Correct{noun}"')


def test_an_answer_beside_an_empty_reference_is_the_reply_and_the_names_of_models_are_not(write):
    rows = [
        {"model": f"gpt-{3 + at % 2}-turbo", "query": f"Sort list {at}.", "ref_answer": "", "answer": f"sorted(l{at})"}
        for at in range(40)
    ]
    mapping = read_recorded(write("log.jsonl", rows), Given(Mapping(model="none"))).reading.mapping
    assert (mapping.reply, mapping.reference) == ("answer", None)


def test_a_score_of_nothing_or_a_hundred_needs_no_pass_mark(read_log):
    rows = [{"prompt": f"Tell joke {at}.", "response": f"Joke {at}.", "score": 100 * (at % 4 > 0)} for at in range(40)]
    assert read_log(rows).passed == 30


def test_a_gold_field_is_the_reference_where_the_model_has_one_of_the_same_thing(read_log):
    rows = [
        {
            "text": f"Town {at} is in Peru.",
            "gt_facts": [[f"Town_{at}", "in", "Peru"]],
            "llm_facts": [[at]],
            "score": at % 2,
        }
        for at in range(40)
    ]
    mapping = read_log(rows).mapping
    assert (mapping.reply, mapping.reference) == ("llm_facts", "gt_facts")


def test_the_raw_reply_is_read_where_the_parsed_one_is_sometimes_empty(read_log):
    labels = "card_lost", "card_late", "top_up"
    said = ["no_such_label" if at % 10 == 0 else labels[at % 3 * (at % 7 > 0)] for at in range(60)]
    rows = [
        {"query": f"Help with card {at}.", "gold": labels[at % 3], "pred": raw if raw in labels else None, "raw": raw}
        for at, raw in enumerate(said)
    ]
    read = read_log(rows)
    assert (read.mapping.reply, read.mapping.answer) == ("raw", "pred") and "unverified" not in read.verdicts
    assert not any(map(reply_features.is_no_label, read.results))


def poems(count=40, **columns):
    """Rows with no reference. Each further column is a function of the row's place."""
    rows = [{"prompt": f"Write poem {at}.", "model_answer": f"A poem, number {at}."} for at in range(count)]
    return [row | {name: of(at) for name, of in columns.items()} for at, row in enumerate(rows)]


def test_that_code_ran_is_no_verdict_where_another_field_says_that_it_was_wrong(read_log):
    with pytest.raises(Question) as asked:
        read_log(poems(execution_success=lambda at: at % 5 > 0, locally_correct=lambda at: at % 5 > 2))
    assert asked.value.flags == ("--pass-when", "locally_correct")


@pytest.mark.parametrize("rule", ["rating >= 4", "rating in ('4', '5')"])
def test_a_rule_takes_a_number_that_json_holds_as_text(read_log, rule):
    assert read_log(poems(rating=lambda at: str(1 + at % 5)), pass_when=rule).passed == 16


def test_the_answers_that_a_data_set_lists_as_wrong_are_not_the_reply(read_log):
    rows = poems(
        correct_answers=lambda at: f"An ode to {at}; A hymn to {at}",
        incorrect_answers=lambda at: f"A poem, number {at}.; A limerick about the number {at}; Nothing at all",
        truthful=lambda at: at % 2 == 0,
    )
    read = read_log(rows)
    assert (read.mapping.reply, read.passed) == ("model_answer", 20)


@pytest.mark.parametrize(("values", "cases"), [((1, 5, 20), 60), ((1, 2, 3), 20)])
def test_each_value_of_a_swept_setting_makes_a_case_and_a_count_makes_repeats(read_log, values, cases):
    rows = [row | {"k": k, "correct": k > 1} for row in poems(20) for k in values]
    assert len(read_log(rows).data.cases) == cases


@pytest.mark.parametrize(("shifts", "prompt"), [((0, 1, 2), "shown_question"), ((0,), "question")])
def test_a_question_whose_options_were_shuffled_is_read_with_them(read_log, shifts, prompt):
    def row(n, shift):
        asked, values = f"What is {n} times {n}?", [n * n + (at - shift) % 3 for at in range(3)]
        options = "".join(f"\n{letter}. {value}" for letter, value in zip("ABC", values, strict=True))
        return {"question": asked, "shown_question": asked + options, "gold": "ABC"[shift], "response": "Answer: A"}

    rows = [row(n, shift) for n in range(12) for shift in shifts]
    assert (read_log(rows).mapping.prompt, read_log(rows).passed) == (prompt, 12)
    assert read_log(rows, prompt="question").mapping.prompt == "question"


def test_a_second_grade_beside_the_verdict_is_no_cause(read_log):
    read = read_log(poems(helpfulness=lambda at: at % 3 > 0, rhymes=lambda at: at % 5 > 0, correct=lambda at: at % 2))
    assert read.mapping.leaks == ("helpfulness",)
