"""The family format, the draws that a family gives, and rules over its values."""

from functools import partial
from random import Random
from statistics import median

import pytest

from workbench import sandbox
from workbench.core.errors import WorkbenchError
from workbench.families import draws, family_files
from workbench.families.family import LEVELS, Range
from workbench.sandbox import rules


def text(params="n = { min = 1, max = 9 }", tail="", **keys):
    keys = {"name": "double", "prompt": "What is twice {n}?", "answer": "2 * n"} | keys
    lines = [f"{key} = '''{value}'''" for key, value in keys.items() if value is not None]
    return "\n".join(["[[family]]", *lines, "[family.params]", params, tail])


def load(**keys):
    return family_files.parse(text(**keys), "mine.toml")[0]


def needing(answer="n", fact="It is {answer}."):
    return f"[[family.prerequisites]]\nname = 'step'\nprompt = 'Say {{n}}.'\nanswer = '{answer}'\nfact = '{fact}'"


@pytest.mark.parametrize(
    ("toml", "problem"),
    [
        ("[[family]", "is not valid TOML"),
        ("", "has no [[family]] table"),
        ("family = [1]", "valid dictionary"),
        (text() + "\n" + text(), "two families named 'double'"),
        (text(answer=None), "answer: Field required"),
        (text(anwser="n"), "anwser: Extra inputs"),
        (text(name="../up"), "name: String should match"),
        (text(params=""), "params: Dictionary should have at least 1"),
        (text(params="n = []"), "'n' has no choices"),
        (text(params="n = { min = 1 }"), "max: Field required"),
        (text(params="n = { min = 9, max = 1 }"), "min is greater than max"),
        (text(params="n = { min = 1, max = inf }"), "params.n"),
        (text(params="n = { min = 1, max = 9, up_to = 5 }"), "up_to is less than max"),
        (text(params="n = { min = 0, max = 9, scale = 'log' }"), "a log scale needs a min above zero"),
        (text(params="n = [1]\nclass = [1]"), "'class' cannot name"),
        (text(params="n = [1]\nanswer = [1]"), "'answer' cannot name"),
        (text(tail="[family.features]\nn = '1'"), "both a parameter and a feature"),
        (text(tail="[family.features]\nx = 'y'\ny = 'x'"), "depends on itself"),
        (text(prompt="Twice {m}?"), "{m}, which is not a parameter"),
        (text(prompt="Twice {n.real}?"), "{n.real}, which is not a parameter"),
        (text(prompt="Twice {n:999999999}?"), "format for {n} is not supported"),
        (text(prompt="Twice {n?"), "expected '}'"),
        (text(answer="2 *"), "answer is not a Python expression"),
        (text(where="n >"), "where is not a Python expression"),
        (text(check="numbr"), "Unknown checker 'numbr'"),
        (text(check="python/mine:check"), "runs only in the sandbox"),
        (text(tail=needing(answer="n +")), "the answer to 'step' is not a Python expression"),
        (text(tail=needing(fact="{m}")), "{m}, which is not a parameter"),
    ],
)
def test_a_bad_file_gets_one_clear_error(toml, problem):
    with pytest.raises(WorkbenchError) as raised:
        family_files.parse(toml, "mine.toml")
    message = str(raised.value)
    assert message.startswith("mine.toml") and problem in message and "\n" not in message


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"answer": "n // 0"}, "ZeroDivisionError"),
        ({"answer": "m"}, "NameError"),
        ({"setup": "def broken(:"}, "SyntaxError"),
        ({"setup": "import not_a_module"}, "not_a_module"),
        ({"answer": "None"}, "blank answer"),
        ({"answer": "{n}"}, "type set"),
        ({"answer": "float('nan')"}, "cannot be stored"),
        ({"prompt": "{n:d}", "params": "n = ['x']"}, "cannot be filled in"),
        ({"where": "n > 9"}, "no valid draws"),
        ({"tail": needing(answer="n // 0")}, "ZeroDivisionError"),
        ({"tail": needing(answer="None")}, "blank answer to its prerequisite"),
        ({"tail": needing(answer="str(n)", fact="{answer:d}")}, "'step', that cannot be filled in"),
    ],
)
def test_a_family_that_cannot_give_cases_says_why(keys, problem):
    with pytest.raises(draws.FamilyError, match=f"'double'.*{problem}"):
        draws.try_out(load(**keys))


def test_code_that_loops_is_stopped(monkeypatch):
    monkeypatch.setattr(sandbox, "run", partial(sandbox.run, seconds=0.2))
    with pytest.raises(draws.FamilyError, match="TimeoutError"):
        draws.try_out(load(setup="while True:\n    pass"))


def test_code_can_neither_read_nor_write_a_file(write):
    note = write("note.txt", "private")
    for answer in (f'open("{note}").read()', f'open("{note}", "w").write("changed")'):
        with pytest.raises(draws.FamilyError, match="PermissionError"):
            draws.try_out(load(answer=answer))
    assert note.read_text() == "private"


def test_where_guards_features_which_may_come_in_any_order():
    family = load(where="n != 5", answer="y", tail="[family.features]\ny = 'x + 1'\nx = '20 // (n - 5)'")
    assert draws.solve(family, [{"n": 5}, {"n": 7}]) == [{"n": 7, "x": 10, "y": 11, "answer": 11}]


def test_a_small_family_gives_each_case_once_and_leaves_its_turns_to_others():
    small, large = load(where="n < 4"), load(name="large", params="n = { min = 100, max = 999 }")
    assert sorted(case.reference for case in draws.draw_evenly([small], 50, seed=0)) == [2, 4, 6]
    assert [case.family for case in draws.draw_evenly([small, large], 20, seed=0)].count("large") == 17
    assert draws.draw_evenly([load(where="False")], 5, seed=0) == []


def test_a_rare_valid_draw_is_found():
    assert draws.try_out(load(params="n = { min = 1, max = 20_000 }", where="n == 1234"), 1)[0].reference == 2468


def test_the_seed_fixes_the_draws():
    family = load(params="n = { min = 1, max = 999_999 }")
    first, again, other = (draws.draw_evenly([family], 10, seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_long_feature_fills_the_prompt_but_is_not_stored():
    (case,) = draws.try_out(load(prompt="{n} {passage}", tail="[family.features]\npassage = '\"x\" * 201'"), 1)
    assert case.prompt.endswith("x" * 201) and "passage" not in case.values


def test_a_prerequisite_has_its_own_answer():
    ((question, fact),) = draws.prerequisite_cases(load(tail=needing("n + 1")), {"n": 4})
    assert (question.prompt, question.reference, fact) == ("Say 4.", 5, "It is 5.")


def test_families_survive_a_round_trip_through_toml():
    families = [*family_files.built_in(), load(params="n = { min = 0.5, max = 2.0, decimals = 1 }")]
    assert family_files.parse(family_files.dump(families), "dumped") == families


def test_find_takes_files_names_and_topics(family):
    found = family_files.find([str(family), "comparison", "units", "mixed-units"])
    assert [each.name for each in found] == ["difference", "comparison", "metric-conversion", "mixed-units"]
    with pytest.raises(WorkbenchError, match="neither a file nor a built-in"):
        family_files.find(["additon"])


def test_a_range_includes_both_ends():
    assert Range(min=-2, max=2).values_at([0, 0.5, 1]) == [-2, 0, 2]
    assert Range(min=0.5, max=1.0, decimals=1).values_at([0, 0.2, 1]) == [0.5, 0.6, 1.0]


def test_a_log_scale_draws_each_size_about_equally_often():
    rows = draws.sample(load(params="n = { min = 1, max = 1_000_000, scale = 'log' }"), Random(0), 1000)
    assert 500 < median(row["n"] for row in rows) < 2000
    assert all(isinstance(row["n"], int) and 1 <= row["n"] <= 1_000_000 for row in rows)


def test_escalation_raises_only_difficulty_parameters_in_steps():
    family = load(
        params="n = { min = 1, max = 10, up_to = 40 }\nwide = { min = 1, max = 10, up_to = 10_000 }\n"
        "fixed = { min = 1, max = 10 }"
    )
    levels = [family.escalated(level).params for level in range(LEVELS + 1)]
    assert [each["n"].max for each in levels] == [10, 20, 30, 40]
    assert [each["wide"].max for each in levels] == [10, 100, 1000, 10_000]
    assert (levels[-1]["n"].scale, levels[-1]["wide"].scale, levels[-1]["fixed"].max) == ("linear", "log", 10)


def test_a_rule_is_false_where_it_cannot_be_computed():
    rows = [{"a": 6, "b": 2}, {"a": 1, "b": 2}, {"a": 6, "b": 0}, {"a": 6}, {"a": "six", "b": 2}]
    assert rules.holds("a / b > 1", rows) == [True, False, False, False, False]
    assert rules.holds("True", rows[:2]) == [True, True]


def test_a_rule_names_its_values_but_not_its_functions_or_loop_variables():
    rule = "any(digit == last for digit in str(a))"
    assert set(rules.names_in(rule)) == {"a", "last"}
    assert rules.validate(f" {rule} ", {"a": "", "last": ""}) == rule
    assert rules.holds(rule, [{"a": 17, "last": "7"}, {"a": 18, "last": "7"}]) == [True, False]


@pytest.mark.parametrize(
    ("rule", "problem"),
    [
        ("steps >", "does not parse"),
        ("step > 3", "Did you mean steps?"),
        ("steps.real", "uses steps.real"),
        ("print(steps)", "uses print(steps)"),
        ("(x := steps)", "uses"),
    ],
)
def test_a_bad_rule_is_refused(rule, problem):
    with pytest.raises(WorkbenchError) as raised:
        rules.validate(rule, {"steps": ""})
    assert problem in str(raised.value)
