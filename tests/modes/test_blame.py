"""Causes that relate two fields are named, and each mode says whose fault it is."""

import json
from pathlib import Path
from random import Random

import pytest

from tests.groups.logs import question
from workbench.modes.features import relations

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("spelling_for_topics")]
OFFERED = "billing", "shipping", "login", "card_lost", "card_lost_abroad"


def found(cli, session, *flags):
    return [mode for mode in cli.json("modes", session, *flags) if mode["status"] == "confirmed"]


def prose(number, sentences=2):
    return " ".join(question(10 * number + at)[:-1].capitalize() + "." for at in range(sentences))


def tickets(offered=OFFERED, count=300):
    """Two of the seven labels may be missing from the prompt, and `shipping` is mostly taken for `billing`."""
    rng = Random(0)
    for at in range(count):
        label = (*OFFERED, "refund", "lost_abroad")[at % 7]
        said = label if label in offered else rng.choice(offered)
        said = "billing" if label == "shipping" and rng.random() < 0.7 else "no idea" if at % 50 == 0 else said
        prompt = f"Route this ticket. Answer with one of: {', '.join(offered)}.\n\n{question(at)}"
        yield {"prompt": prompt, "reference": label, "response": said}


def test_a_label_that_is_not_offered_is_the_tests_fault_and_a_confusion_is_the_models(cli, imported):
    first, second, invalid = found(cli, session := imported("s", tickets()))
    assert (first["title"], first["blame"]) == ("The right answer is not among those that the prompt offers", "test")
    assert first["inside"]["failed"] == first["inside"]["total"] == 85 and "Add the missing" in first["blame_step"]
    assert (second["title"], second["blame"]) == ('It takes "shipping" for "billing"', "model")
    assert invalid["title"] == "The reply is none of the labels"
    status = cli.json("status", session)
    assert status["blame"] == {"test": 85, "model": status["failed"] - 85}
    assert "85 the test's" in cli("modes", session).stdout.splitlines()[0]


def test_a_classification_gets_its_matrix_in_the_command_and_the_report(cli, imported):
    said = cli("modes", session := imported("s", tickets((*OFFERED, "refund", "lost_abroad")))).stdout
    table = cli.json("status", session)["classification"]["s"]
    cells = {(each["expected"], each["got"]): each["cases"] for each in table["matrix"]}
    billing = next(each for each in table["labels"] if each["label"] == "billing")
    assert billing["precision"] == cells["billing", "billing"] / (
        cells["billing", "billing"] + cells["shipping", "billing"]
    )
    assert billing["recall"] == cells["billing", "billing"] / 43 and table["invalid"] == 5
    cli("report", session, "-o", "r.md")
    assert all("precision" in text and "→ billing" in text for text in (said, Path("r.md").read_text()))


def test_no_call_is_spent_on_what_is_not_the_models_fault(cli, imported, server):
    (number,) = [mode["id"] for mode in found(cli, imported("s", tickets())) if mode["blame"] == "test"]
    assert "is the test's fault" in cli("remedy", "s.db", server.flags(), "--mode", number, status=2).stderr
    assert not server.calls


def pipeline(context="context"):
    """A third of the searches miss the answer, and a tenth of the other replies do not use it."""
    for at in range(240):
        name, other = f"{question(-at - 1)[:4]}holm", "Nowhere"
        passages = [prose(at), f"{prose(at + 500, 1)} It was {other if at % 3 == 0 else name}."]
        said = other if at % 3 == 0 or at % 10 == 1 else name
        yield {"prompt": question(at + 9_000), context: passages, "reference": name, "response": said}


@pytest.mark.parametrize("column", ["context", "retrieved_chunks"])
def test_an_answer_that_was_never_retrieved_is_the_setups_fault_and_both_rates_are_given(cli, imported, column):
    first = found(cli, session := imported("s", pipeline(column), "--checker", "exact"))[0]
    assert (first["blame"], len(first["cases"])) == ("setup", 80) and first["title"].startswith(
        "The reference is not in"
    )
    assert cli.json("status", session)["retrieval"]["s"] == {
        "found": 160,
        "found_and_right": 144,
        "missed": 80,
        "missed_and_right": 0,
    }
    assert "retrieved in 67%" in (said := cli("modes", session).stdout) and "When it was, 90%" in said


def test_an_id_that_is_missing_from_a_list_is_a_retrieval_miss(cli, imported):
    rows = [
        {
            "prompt": question(at),
            "gold_doc": f"d{at}",
            "retrieved_ids": [f"d{at}-1", f"d{at + (at % 4 == 0)}"],
            "score": int(at % 4 > 0 and at % 11 > 0),
        }
        for at in range(200)
    ]
    first = found(cli, imported("s", rows))[0]
    assert (first["rule"], first["blame"]) == ("not gold_doc__in__retrieved_ids", "setup")


def test_a_summary_with_a_number_that_its_source_lacks(cli, imported):
    rng = Random(0)
    wrong = set(rng.sample(range(200), 40))
    rows = [
        {
            "prompt": f"{prose(at, 4)} It cost {100 + at} euros.",
            "response": f"{prose(at, 1)} It cost {100 + at + (at in wrong)} euros.",
            "score": int(rng.random() > (0.8 if at in wrong else 0.2)),
        }
        for at in range(200)
    ]
    (mode,) = found(cli, imported("s", rows))
    assert (mode["title"], mode["blame"], len(mode["cases"])) == (
        "The reply has a number that the prompt lacks",
        "model",
        40,
    )


def test_a_reply_that_is_shorter_than_its_rival_beats_its_own_length(cli, imported):
    rng, rows = Random(0), []
    for at in range(300):
        own, rival = rng.sample(range(2, 8), 2)
        row = {"prompt": question(at), "response": prose(at + 1_000, own), "rival_text": prose(at + 2_000, rival)}
        rows.append(row | {"score": int(rng.random() > (0.8 if own < rival else 0.2))})
    flags = "--response-column", "response", "--reference-column", "none"
    assert [mode["title"] for mode in found(cli, imported("s", rows, *flags))] == [
        "The reply is shorter than rival text"
    ]


def worked(at, is_cut):
    steps = prose(at + 1_000, 6 if is_cut else 1 + at % 3)
    return steps[:-30] if is_cut else f"{steps} The answer is {7 if at % 9 else 8}."


@pytest.mark.parametrize("is_reported", [True, False])
def test_replies_that_are_cut_off_are_the_setups_fault_and_no_length_is_a_mode(cli, imported, is_reported):
    rows = [{"prompt": prose(at, 5 if at % 4 == 0 else 1), "response": worked(at, at % 4 == 0)} for at in range(200)]
    for at, row in enumerate(rows):
        row |= {"score": int(row["response"].endswith("7."))} | (
            {"finish_reason": "stop" if at % 4 else "length"} if is_reported else {}
        )
    first, *others = found(cli, imported("s", rows))
    assert "cut off" in first["title"] and (first["blame"], len(first["cases"])) == ("setup", 50)
    assert all(mode["side"] == "reply" and mode["blame"] == "model" for mode in others)


@pytest.mark.parametrize("said", ["ERROR", "Agent stopped due to iteration limit."])
def test_a_failed_call_is_the_setups_fault_and_its_token_count_is_no_mode(cli, imported, said):
    rows = [
        {
            "prompt": question(at),
            "reference": at,
            "response": said if at % 6 == 0 else f"It is {at + (at % 17 == 0)}.",
            "completion_tokens": 1 if at % 6 == 0 else 5 + at % 40,
        }
        for at in range(240)
    ]
    first, *others = found(cli, imported("s", rows))
    assert (first["blame"], len(first["cases"])) == ("setup", 40)
    assert not any("tokens" in (mode["rule"] or "") for mode in others)


def test_right_answers_that_a_strict_grader_fails_are_the_graders_fault(cli, imported):
    forms = "{}", "{}", "{}", "The answer is {}.", "{}1"
    rows = [
        {"prompt": question(at), "reference": f"{at}", "response": forms[at % 5].format(at)} for at in range(1, 201)
    ]
    rows = [row | {"em": int(row["response"] == row["reference"])} for row in rows]
    session = imported("s", rows, "--pass-when", "em == 1")
    assert [len(mode["cases"]) for mode in found(cli, session) if mode["blame"] == "grader"] == [40]
    assert cli.json("status", session)["blame"] == {"grader": 40, "model": 40}


def test_blame_says_that_a_grader_went_unchecked_where_the_log_has_no_references(cli, imported):
    forms = "x = {}", "y = {}", "```python\nx = {}\n```"
    rows = [{"prompt": question(at), "response": forms[at % 3].format(at), "passed": at % 3 < 2} for at in range(150)]
    first, *_ = found(cli, imported("s", rows))
    assert first["blame"] == "model" and "no references to check its grader by" in first["blame_reason"]


def test_a_verdict_on_something_else_is_not_laid_on_the_grader(cli, imported):
    rng = Random(0)
    rows = [
        {
            "prompt": question(at),
            "reference": at,
            "response": f"It is {at + (rng.random() < 0.4)}.",
            "polite": rng.random() < 0.7,
        }
        for at in range(200)
    ]
    session = imported("s", rows, "--pass-when", "polite")
    assert not found(cli, session)
    assert cli.json("status", session)["blame"].keys() == {"model"}


def test_length_alone_is_a_note_and_a_shared_preamble_adds_nothing_to_it(cli, imported):
    rng, opening = Random(0), prose(-1, 30)
    sizes = [rng.randint(1, 8) for _ in range(400)]
    rows = [{"prompt": f"{opening}\n{prose(at, n)}", "score": int(rng.random() > n / 10)} for at, n in enumerate(sizes)]
    session = imported("s", rows)
    assert not found(cli, session)
    assert cli.json("status", session)["blame"].keys() == {"model"}  # a log of scores alone has no empty replies
    (note,) = [line for line in cli("modes", session).stdout.splitlines() if line.startswith("Note:")]
    assert 14 < int(note.split("at least ")[1].split(",")[0]) <= 8 * 14


def test_a_word_is_found_though_the_preamble_has_it_too(cli, imported):
    opening = "You answer questions about a refund, an order or a login. Be brief and be kind.\n"
    rows = [
        {"prompt": f"{opening}{question(at)} {'refund' * (at % 5 == 0)} x{at}", "score": int(at % 5 > 0)}
        for at in range(150)
    ]
    assert [mode["title"] for mode in found(cli, imported("s", rows))] == [
        'The prompt\'s own text has the word "refund"'
    ]


def test_relations_and_the_users_features_work_in_rules_and_filters(cli, imported):
    session = imported("s", tickets())
    cli("modes", session, "--feature", "offered = reference__in__prompt")
    for rule in ("not offered", "not reference__in__prompt"):
        assert len(cli.json("cases", session, "--filter", rule)) == 85
        assert cli.json("hypothesis", session, "Not offered", "--rule", rule)["outcome"] == "supported"
    assert "unknown" in cli("cases", session, "--filter", "reference__in__nothing", status=2).stderr


def test_many_text_columns_a_huge_context_and_missing_fields_make_no_mode(cli, imported):
    rng = Random(0)
    rows = [
        {"prompt": question(at), "response": prose(at), "score": int(rng.random() > 0.3)}
        | {f"text_{n}": prose(1_000 * n + at, 1) for n in range(1, 200) if (at + n) % 7}
        for at in range(60)
    ]
    rows[0]["text_1"] = prose(1) * 7_000
    assert not found(cli, imported("s", rows, "--prompt-column", "prompt", "--reference-column", "none"))


@pytest.mark.parametrize(
    ("first", "kind", "second", "value"),
    [
        ("top_up", "in", "top_up_failed, refund", False),
        ("top_up", "in", "Top up or refund?", True),
        (["Paris", "Lutetia"], "in", "It lay in LUTETIA.", True),
        ("yes", "in", "Yes, it was.", None),
        ("d1", "in", ["d1-2", "d3"], False),
        ("1. It cost 1,200.50 [3].", "adds_numbers_to", "1200.5 in all", False),
        ("They met Anna there.", "adds_names_to", "Bob met her.", True),
        ("See doc_17.", "adds_ids_to", "doc_16", True),
        ("Here it is:\n1. a\n2. b", "fewer_items_than", "(a)\n(b)\n(c)", True),
        ("a", "shorter_than", None, None),
    ],
)
def test_a_relation(first, kind, second, value):
    assert relations.Relation("a", kind, "b").value(first, second) is value


def test_the_models_own_runners_up_are_no_retrieval(cli, imported):
    def row(at):
        picks = [OFFERED[(at + (at % 3 == 0) + step) % 5] for step in (0, 1 + at % 2)]
        reply = json.dumps({"team": picks[0], "top_2": picks})
        return {"prompt": question(at), "reference": OFFERED[at % 5], "response": reply, "top_2": picks}

    found(cli, session := imported("s", map(row, range(150))))
    assert cli.json("status", session)["blame"] == {"model": 50}


def test_a_long_reply_that_only_mentions_the_reference_is_no_fault_of_the_grader(cli, imported):
    def row(at):
        winner = "Lyon" if at % 3 == 0 else f"Town{at}"
        reply = f"I looked at Town{at} first. I then looked at Lyon. {winner} has more bridges."
        return {"prompt": question(at), "reference": f"Town{at}", "response": reply, "correct": at % 3 > 0}

    found(cli, session := imported("s", map(row, range(150))))
    assert cli.json("status", session)["blame"] == {"model": 50}


def test_the_headline_leads_to_a_few_failures_that_are_not_the_models(cli, imported):
    rows = [{"prompt": question(at), "reference": 7, "response": "7" if at % 3 else "8"} for at in range(60)]
    rows[0]["response"] = ""
    cli("modes", session := imported("s", rows))
    assert cli.json("status", session)["headline"].endswith("1 the setup's. For the setup's, filter by `reply_empty`.")
    assert len(cli.json("cases", session, "--filter", "reply_empty")) == 1
