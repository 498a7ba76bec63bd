"""A value of a column is tested on every row, and a rule that a person picked is charged for the look."""

from random import Random

import pytest

from tests.groups.logs import question

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("spelling_for_topics")]
TOPICS = "refund", "billing", "login", "shipping", "returns"


def log(weak, rest, seed=0, columns=3):
    """Rows about refunds and about other topics, each given as its failures and its size, with columns of noise."""
    rng, rows = Random(seed), []
    for topics, (failures, size) in ((TOPICS[:1], weak), (TOPICS[1:], rest)):
        rows += [{"score": int(at >= failures), "topic": topics[at % len(topics)]} for at in range(size)]
    rng.shuffle(rows)
    noise = ({f"c{n}": rng.choice("abc") for n in range(columns)} for _ in rows)
    return [
        {"prompt": question(1000 * seed + at), **more, **row}
        for at, (row, more) in enumerate(zip(rows, noise, strict=True))
    ]


def confirmed(cli, session):
    return [mode for mode in cli.json("modes", session) if mode["status"] == "confirmed"]


@pytest.mark.parametrize(("weak", "rest"), [((62, 213), (125, 787)), ((11, 20), (12, 80)), ((24, 60), (36, 240))])
def test_a_value_that_a_corrected_test_finds_is_confirmed(cli, imported, weak, rest):
    (mode,) = confirmed(cli, imported("s", log(weak, rest)))
    assert mode["rule"] == "topic == 'refund'"


def test_it_says_how_it_was_tested(cli, imported):
    (mode,) = confirmed(cli, imported("s", log((11, 20), (12, 80))))
    assert "all the rows" in mode["why"] and "allowing for 14 claims" in mode["why"]
    assert [(mode[side]["failed"], mode[side]["total"]) for side in ("inside", "outside")] == [(11, 20), (12, 80)]


def test_the_61st_column_is_searched_and_those_past_the_limit_are_named(cli, imported, monkeypatch):
    assert [m["rule"] for m in confirmed(cli, imported("s", log((36, 60), (36, 240), columns=60)))] == [
        "topic == 'refund'"
    ]
    monkeypatch.setattr("workbench.modes.features.leaks.MOST_COLUMNS", 2)
    assert (
        "2 columns skipped" in (said := cli("modes", imported("t", log((36, 60), (36, 240)))).stderr)
        and "c2, topic" in said
    )


def test_a_category_that_does_better_is_not_listed(cli, imported):
    assert "topic == 'refund'" not in [
        mode["rule"] for mode in cli.json("modes", imported("s", log((2, 60), (110, 240))))
    ]


def test_a_log_with_nothing_to_find_says_what_could_have_been_missed(cli, imported):
    said = cli("modes", imported("s", log((3, 20), (12, 80)))).stderr
    assert "a fifth of the cases could have been missed unless it failed over 5" in said


@pytest.mark.parametrize("seed", range(3))
def test_the_word_that_looks_worst_in_noise_is_not_confirmed(cli, imported, seed):
    rng = Random(seed)
    vocabulary = [question(-at).split()[0] for at in range(1, 300)]
    rows = [{"prompt": " ".join(rng.sample(vocabulary, 20)), "score": int(rng.random() > 0.3)} for _ in range(300)]

    def excess(word):
        scores = [row["score"] for row in rows if word in row["prompt"].split()]
        return (0.7 * len(scores) - sum(scores)) / (len(scores) + 1) ** 0.5

    session, rule = imported("s", rows), f"{max(vocabulary, key=excess)!r} in prompt"
    tested = cli.json("hypothesis", session, "That word is hard", "--rule", rule, "--as-mode")
    assert tested["outcome"] == "inconclusive" and "could have been picked" in tested["summary"]
    cli("modes", session, "--feature", f"worst = {rule}")
    assert not confirmed(cli, session)


def test_a_real_cause_that_a_person_names_is_still_confirmed(cli, imported):
    rows = [row | {"prompt": f"{row['prompt']} {row.pop('topic')}"} for row in log((45, 60), (36, 240))]
    session = imported("s", rows)
    assert (
        cli.json("hypothesis", session, "Refunds", "--rule", "'refund' in prompt", "--as-mode")["outcome"]
        == "supported"
    )
    (mode,) = confirmed(cli, session)
    assert "allowing for" in mode["why"] and mode["inside"]["total"] == 60
