from random import Random

import pytest

from tests.server import Said, arithmetic, drops_minus


def doubts_its_mistakes(call):
    wrong = (arithmetic(call.prompt) or 0) < 0
    return Said(drops_minus(call), confidence=Random(call.prompt).uniform(0.55, 0.7) + 0.25 * (not wrong))


def knows_nothing_of_them(call):
    return Said(drops_minus(call), confidence=Random(call.prompt).uniform(0.55, 0.95))


@pytest.fixture
def measure(cli, serve, family):
    def measure(script, *flags, protocol="openai", source=("--family", family, "--limit", 150)):
        server = serve(script)
        cli("baseline", "s.db", server.flags(protocol=protocol), list(source))
        server.calls.clear()
        return server, {sign["name"]: sign for sign in cli.json("signs", "s.db", *flags)}

    return measure


def separating(signs):
    return {name for name, sign in signs.items() if sign["separates"]}


@pytest.mark.slow
def test_confidence_separates_when_the_model_doubts_its_mistakes(cli, measure):
    server, signs = measure(doubts_its_mistakes, "--budget", 90)
    assert separating(signs) == {"token confidence", "token entropy", "token margin"}
    assert signs["token confidence"]["high"] < 0.5 < signs["token entropy"]["low"]
    assert len(server.calls) <= 90
    assert "local model" in signs["attention entropy"]["unavailable"]
    assert "may not be reworded" in signs["word reliance"]["unavailable"]
    server.calls.clear()
    assert "Cannot show:" in cli("signs", "s.db", "--budget", 90).stdout
    assert not server.calls


@pytest.mark.slow
def test_no_signal_is_a_normal_result(measure):
    _, signs = measure(knows_nothing_of_them, "--budget", 90)
    assert not separating(signs) and signs["token confidence"]["failures"] >= 5


@pytest.mark.slow
@pytest.mark.parametrize(("protocol", "why"), [("openai", "gave no logprobs"), ("anthropic", "give no logprobs")])
def test_a_target_without_logprobs_says_so(measure, protocol, why):
    _, signs = measure(drops_minus, "--budget", 90, protocol=protocol)
    assert why in signs["token confidence"]["unavailable"] and not signs["consistency"]["unavailable"]


@pytest.mark.slow
def test_no_call_is_spent_on_a_sign_that_the_budget_could_not_score(measure):
    server, signs = measure(doubts_its_mistakes, "--budget", 50)
    assert "budget was too small" in signs["consistency"]["unavailable"]
    assert all(call.body.get("logprobs") for call in server.calls)


@pytest.mark.slow
def test_unsteady_failures_show_in_samples_and_rewordings_and_count_nowhere(cli, measure, data):
    rng = Random(0)

    def guesses(call):
        return (
            str(rng.randrange(100, 999)) if (arithmetic(" ".join(call.prompt.split())) or 0) < 0 else drops_minus(call)
        )

    _, signs = measure(guesses, source=("--data", data))
    assert {"consistency", "answer entropy"} <= separating(signs)
    assert signs["flips under rewording"]["failures"] == signs["word reliance"]["passes"] == 10
    assert len(cli.json("cases", "s.db")) == 40


def test_recorded_replies_give_only_the_controls(cli, write):
    rows = [
        {"prompt": f"What is 1 + {n}?", "reference": n + 1, "response": f"Well, I think it is {n}" if n % 2 else n + 1}
        for n in range(40)
    ]
    cli("import", "s.db", write("log.jsonl", rows))
    signs = {sign["name"]: sign for sign in cli.json("signs", "s.db")}
    assert separating(signs) == {"reply length"} and "no model" in signs["consistency"]["unavailable"]


def test_a_session_without_failures_is_refused(cli, server, data):
    cli("baseline", "s.db", server.flags(), "--data", data, "--limit", 10)
    assert "no such pairs" in cli("signs", "s.db", status=2).stderr
