import json

import pytest

from tests.server import Said, arithmetic, drops_minus, flawless, refusal

NEGATIVE = ["--in", "difference", "--rule", "answer < 0"]


@pytest.fixture
def session(cli, server, family):
    cli("baseline", "s.db", server.flags(), "--family", family, "--limit", 100)
    server.calls.clear()
    return "s.db"


@pytest.mark.slow
def test_a_true_rule_is_supported_on_new_cases_within_the_budget(cli, server, session):
    before = {case["prompt"] for case in cli.json("cases", session)}
    found = cli.json("hypothesis", session, "It drops the minus", NEGATIVE, "--budget", 40, "--expect", "All fail")
    assert found["outcome"] == "supported"
    assert (found["inside"], found["outside"]) == ({"failed": 20, "total": 20}, {"failed": 0, "total": 20})
    assert len({call.prompt for call in server.calls} - before) == len(server.calls) == 40
    assert "Expectation: All fail" in cli("notebook", session).stdout


@pytest.mark.slow
def test_a_false_rule_is_refuted_and_stays_in_the_notebook(cli, session):
    found = cli.json("hypothesis", session, "Large numbers", "--in", "difference", "--rule", "a > 500")
    assert found["outcome"] == "refuted"
    assert [each["claim"] for each in cli.json("notebook", session, "--search", "REFUTED large")] == ["Large numbers"]


@pytest.mark.slow
@pytest.mark.parametrize("budget", [1, 6])
def test_too_few_cases_are_inconclusive_with_the_number_needed(cli, server, session, budget):
    found = cli.json("hypothesis", session, "Minus", NEGATIVE, "--budget", budget)
    assert found["outcome"] == "inconclusive" and "are needed" in found["summary"]
    assert len(server.calls) <= budget


@pytest.mark.slow
def test_a_dry_run_gives_the_cost_and_the_detectable_effect(cli, server, session):
    said = cli("hypothesis", session, "Minus", NEGATIVE, "--dry-run").stderr
    assert "up to 80 calls" in said and "would detect a difference of about" in said
    assert not server.calls and cli.json("notebook", session) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--in", "difference", "--rule", "a <"], "does not parse"),
        (["--in", "difference", "--rule", "anser < 0"], "Did you mean answer?"),
        (["--in", "difference", "--rule", "open('x')"], "may call only"),
        (["--in", "difference", "--rule", "True"], "no outside"),
        (["--in", "sums", "--rule", "a < b"], "no family named"),
        (["--rule", "words > 3"], "no data set"),
        (["--mode", 9], "no mode 9"),
        (["--mode", 1, "--rule", "a < b"], "do not go together"),
        ([], "needs a place"),
        ([*NEGATIVE, "--with-model", "nowhere/m"], "Unknown model"),
        ([*NEGATIVE, "--with-model", "openai/m"], "leaves the target as it is"),
        ([*NEGATIVE, "--with-steps", "--prerequisites"], "not both"),
        ([*NEGATIVE, "--prerequisites"], "No prerequisites are known"),
        ([*NEGATIVE, "--prerequisite", "Which is larger?"], "needs both parts"),
        ([*NEGATIVE, "--prerequisite", "Say {c}. => c"], "'c', which is unknown"),
        ([*NEGATIVE, "--prerequisite", "Say {a}. => nothing"], "cannot be worked out"),
    ],
)
def test_bad_input_is_refused_before_any_call(cli, server, session, arguments, message):
    assert message in cli("hypothesis", session, "A claim", arguments, status=2).stderr
    assert not server.calls and cli.json("notebook", session) == []


def test_a_variant_without_its_key_is_not_started(cli, server, session):
    assert (
        "ANTHROPIC_API_KEY"
        in cli("hypothesis", session, "Other", NEGATIVE, "--with-model", "anthropic/m", status=3).stderr
    )
    assert not server.calls and cli.json("notebook", session) == []


def test_a_rule_that_matches_nothing_is_refused(cli, server, data):
    cli("baseline", "s.db", server.flags(), "--data", data)
    assert "No case" in cli("hypothesis", "s.db", "A claim", "--rule", "kind == 'huge'", status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize("carry_on", [["resume", "s.db"], ["hypothesis", "s.db", "Minus", *NEGATIVE]])
def test_a_paused_experiment_resumes_and_buys_nothing_twice(cli, server, session, carry_on):
    answered = []

    def until_the_key_expires(call):
        if len(answered) >= 30:
            return refusal(401, "The key has expired.")
        answered.append(call.prompt)
        return drops_minus(call)

    server.script = until_the_key_expires
    cli("hypothesis", session, "Minus", NEGATIVE, status=3)
    assert [each["outcome"] for each in cli.json("notebook", session)] == ["open"]
    server.script, server.calls = drops_minus, []
    cli(carry_on)
    assert [each["outcome"] for each in cli.json("notebook", session)] == ["supported"]
    assert len({*answered, *(call.prompt for call in server.calls)}) == len(answered) + len(server.calls) == 80


def test_a_rule_over_recorded_replies_needs_no_model_and_warns_of_reuse(cli, write):
    rows = [{"prompt": f"What is 19 - {b}?", "reference": 19 - b, "response": str(abs(19 - b))} for b in range(40)]
    cli("import", "s.db", write("log.jsonl", rows))
    found = cli.json("hypothesis", "s.db", "Minus", "--rule", "answer < 0")
    assert found["outcome"] == "supported" and "may have suggested" in found["summary"]


@pytest.mark.slow
def test_a_mode_is_tested_and_becomes_evidence(cli, session):
    cli("probe", session, "--budget", 200)
    mode = next(each for each in cli.json("modes", session) if each["status"] == "confirmed")
    assert cli.json("hypothesis", session, "It holds", "--mode", mode["id"])["outcome"] == "supported"
    assert cli.json("notebook", session)[0]["evidence"][0]["ref"] == str(mode["id"])


@pytest.mark.slow
def test_an_intervention_shows_what_it_fixes_and_what_it_breaks(cli, server, session):
    server.script = lambda call: f"The answer is {-abs(arithmetic(call.prompt))}." if call.system else drops_minus(call)
    found = cli.json("hypothesis", session, "A hint helps", NEGATIVE, "--with-system", "Answers are negative.")
    assert found["outcome"] == "supported" and "It does harm elsewhere" in found["summary"]
    assert (found["here"]["fixed"], found["elsewhere"]["regressed"]) == (30, 20)
    assert len(server.calls) == 80
    assert (
        sum(case["verdict"] == "fail" for case in cli.json("cases", session)) == cli.json("status", session)["failed"]
    )


@pytest.mark.slow
def test_an_intervention_that_changes_nothing_is_refuted(cli, server, session):
    assert cli.json("hypothesis", session, "Steps help", NEGATIVE, "--with-steps")["outcome"] == "refuted"
    assert any("step by step" in call.system for call in server.calls)


@pytest.mark.slow
def test_examples_are_never_among_the_cases_tested(cli, server, session):
    cli("hypothesis", session, "Examples help", NEGATIVE, "--with-examples", 3, "--budget", 30)
    (shown,) = {call.system for call in server.calls} - {""}
    assert shown.count("Answer: -") == 3
    assert not any(call.prompt in shown for call in server.calls)


@pytest.mark.slow
def test_another_model_is_asked_at_its_own_address(cli, serve, session):
    other = serve(flawless)
    variant = ["--with-model", "openai/big", "--with-base-url", f"{other.url}/v1"]
    assert cli.json("hypothesis", session, "A larger model helps", NEGATIVE, variant)["outcome"] == "supported"
    assert {call.body["model"] for call in other.calls} == {"big"}


def helped_by_the_larger(call):
    """It knows which number is larger, uses that only when told, and knows no capitals."""
    if call.prompt.startswith("Which is larger"):
        return str(max(int(word.strip("?")) for word in call.prompt.split() if word.strip("?").isdigit()))
    if arithmetic(call.prompt) is None:
        return "The answer is 7."
    return drops_minus(call)


@pytest.mark.slow
def test_prerequisites_are_sorted_into_lacked_unused_and_had(cli, server, session):
    cli("hypothesis", session, "Minus", NEGATIVE, "--budget", 20)
    server.script = lambda call: (
        flawless(call) if "larger" in call.prompt and "\n" in call.prompt else helped_by_the_larger(call)
    )
    before = cli.json("status", session)
    needs = ["Which is larger, {a} or {b}? => max(a, b)", "How many legs has a cat? => 4", "Days in a week? => 7"]
    flags = [each for need in needs for each in ("--prerequisite", need)]
    found = cli.json("hypothesis", session, "It does not compare", NEGATIVE, flags, "--budget", 70)
    assert found["outcome"] == "supported"
    assert [list(each.values()) for each in found["prerequisites"].values()] == [[0, 10, 0], [10, 0, 0], [0, 0, 10]]
    assert all(cli.json("status", session)[name] == before[name] for name in ("passed", "failed", "unverified"))


@pytest.mark.slow
def test_a_built_in_family_brings_its_own_prerequisites(cli, server):
    cli("baseline", "s.db", server.flags(), "--family", "subtraction", "--limit", 30)
    found = cli.json("hypothesis", "s.db", "It lacks a step", "--in", "subtraction", "--prerequisites")
    assert list(found["prerequisites"]) == ["which is larger", "the difference without its sign"]


def test_a_prerequisite_over_data_may_name_its_columns(cli, server, data):
    cli("baseline", "s.db", server.flags(), "--data", data)
    cli("hypothesis", "s.db", "It lacks a word", "--prerequisite", "Repeat {kind}. => {kind}")
    assert "Repeat big. big.\nWhat is 29 - 35?" in [call.prompt for call in server.calls]


@pytest.mark.slow
def test_the_generator_writes_prerequisites_when_no_one_else_does(cli, serve, server, session):
    cli("hypothesis", session, "Minus", NEGATIVE, "--budget", 20)
    need = {"question": "What is 2 - 5?", "answer": "-3", "fact": "A difference can be negative."}
    generator = serve(lambda call: json.dumps({"prerequisites": [need]}))
    server.script = lambda call: flawless(call) if "can be negative" in call.prompt else drops_minus(call)
    found = cli.json(
        "hypothesis", session, "It lacks a step", NEGATIVE, "--prerequisites", generator.flags(role="generator")
    )
    assert found["outcome"] == "supported" and "code does not check them" in found["summary"]
    assert found["prerequisites"]["generator's step 1"]["lacks it"] >= 8


@pytest.mark.slow
def test_a_claim_is_written_first_then_tested_twice_and_annotated(cli, server, session):
    cli("notebook", session, "--add", "Minus")
    assert "no experiment yet" in cli("hypothesis", session, "--again", 1, status=2).stderr
    cli("hypothesis", session, "--again", 1, NEGATIVE, "--budget", 20)
    cli("hypothesis", session, "--again", 1)
    assert len({call.prompt for call in server.calls}) == 40
    (held,) = cli.json("notebook", session, "--on", 1, "--note", "Seen *twice*.", "--outcome", "open")
    assert (len(held["findings"]), held["notes"], held["outcome"]) == (2, "Seen *twice*.", "open")
    assert "Marked hypothesis 1 as open" in cli("notebook", session, "--timeline").stdout
    assert "no hypothesis 2" in cli("notebook", session, "--on", 2, "--note", "x", status=2).stderr


@pytest.mark.slow
def test_a_change_that_mostly_gets_replies_cut_off_is_not_credited_with_the_few_that_it_fixes(cli, server, session):
    def mostly_cut_off(call):
        if not call.system:
            return drops_minus(call)
        return flawless(call) if arithmetic(call.prompt) % 4 == 0 else Said("Let me think", cut=True)

    server.script = mostly_cut_off
    whole = "--in", "difference", "--with-system", "Think.", "--budget", 160
    found = cli.json("hypothesis", session, "Thinking helps", *whole)
    assert found["outcome"] == "refuted" and found["here"]["lost"] > found["here"]["fixed"] > 0
    assert "share right" in found["summary"] and "counts as not right" in found["summary"]
