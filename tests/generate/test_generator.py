import itertools
import json
import re
import tomllib

import pytest

from tests.generate import scripted
from tests.server import Said, flawless
from workbench.core.records import Case, Reply
from workbench.generate import lifting, singles
from workbench.generate.generator import Generator, Rejected

TEMPLATE, RIGHT = scripted.SHAPES[0]
VALUES = {"a": 12, "b": 10, "c": 7}
SEED = Case(TEMPLATE.format(**VALUES), "113", source="shop")


class Replies:
    """A model that gives these replies in turn, and then the last one for ever."""

    def __init__(self, *replies):
        self.replies, self.requests = [each if isinstance(each, str) else json.dumps(each) for each in replies], []

    async def complete(self, request):
        self.requests.append(request)
        return Reply(self.replies[min(len(self.requests), len(self.replies)) - 1])


def solver(expression):
    return {"solver": f"def solve(a, b, c):\n    return {expression}"}


def draft(expression=RIGHT, **changes):
    return {"prompt": TEMPLATE, "values": VALUES, "params": scripted.RANGES, **solver(expression), **changes}


async def test_a_wrong_solver_is_told_so_without_being_told_the_answer():
    model = Replies({"tool": "python", "code": "12 * 10"}, draft("a * b"), draft(), solver("b * a - c"))
    generator = Generator(model)
    family = await lifting.lift(generator, SEED, "shop_1")
    assert family.prompt == TEMPLATE
    assert generator.tool_calls == ['{"tool": "python", "code": "12 * 10"} -> 120']
    assert "gives 120, which is wrong" in model.requests[2].messages[-1].text
    assert "113" not in str([turn for request in model.requests for turn in request.messages])
    assert RIGHT not in str(model.requests[-1])


@pytest.mark.parametrize(
    ("replies", "kind"),
    [
        (["Sure! Let me think."], "malformed"),
        (["{" * 30_000], "too long"),
        ([{"tool": "python", "code": "1"}], "looping"),
        ([{"tool": "perturb", "text": "What is 2 + 2?", "move": "wrong suggestion", "answer": []}], "malformed"),
        (['{"tool": "python", "code": "\'\\ud800\'"}'], "looping"),
        (["{" + '"a": [' * 3_000 + "}"], "malformed"),
        ([draft(params=["a", "b", "c"])], "malformed"),
        ([draft(params={"a": None, "b": {}, "c": []})], "malformed"),
        ([draft(prompt="{a.real} {b} {c}")], "malformed"),
        ([draft("open('notes.txt').read()")], "code fails"),
        ([draft("[0] * 10**10")], "code fails"),
        ([draft(prompt=TEMPLATE.replace("shop", "store"))], "not its seed"),
        ([draft("113")], "too few draws"),
        ([draft(where="a == 12 and b == 10")], "too few draws"),
        ([draft("a * b - 7"), solver(RIGHT)], "solvers disagree"),
        ([draft(), solver("a * b")], "wrong on its seed"),
    ],
)
async def test_a_bad_family_is_rejected_after_a_few_tries(replies, kind):
    model = Replies(*replies)
    with pytest.raises(Rejected) as raised:
        await lifting.lift(Generator(model), SEED, "shop_1")
    assert raised.value.kind == kind
    assert len(model.requests) <= 7


@pytest.mark.parametrize(
    ("replies", "kind"),
    [
        ([{"question": "What is 6 times 7?", "answer": 41, "code": "6 * 7"}], "wrong reference"),
        ([{"question": "What is 6 times 7?", "answer": 41, "code": "print(41)"}], "nothing computed"),
        ([{"question": "What is 6 times 7?", "answer": 13, "code": "6 + 7"}, {"code": "6 * 7"}], "solvers disagree"),
        ([{"question": "6 times 7 is 42. What is it?", "answer": 42, "code": "6 * 7"}], "leaks its answer"),
        ([{"question": "what is 2 plus 3", "answer": 5, "code": "2 + 3"}], "near-duplicate"),
        ([{"question": "Who runs it?", "answer": "Ada", "quote": "It is run by Ada alone."}], "quote not found"),
        ([{"question": "Is 7 odd?", "rewording": "Is 7 not odd?"}], "not a rewording"),
    ],
)
async def test_a_bad_single_case_is_rejected(replies, kind):
    with pytest.raises(Rejected) as raised:
        await singles.write_single(Generator(Replies(*replies)), "task", Case(""), ["What is 2 plus 3?"])
    assert raised.value.kind == kind


@pytest.mark.model
@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_a_data_set_is_lifted_and_only_true_failures_are_reported(cli, serve, write, protocol):
    target, generator = serve(scripted.target), serve(scripted.ScriptedGenerator(wrong=0.3))
    flags = target.flags() + generator.flags("g", "generator", protocol)
    cli("probe", "s.db", flags, "--data", write("shop.jsonl", scripted.seeds(10)), "--budget", 320)

    failures = cli.json("cases", "s.db", "--filter", "verdict:fail")
    assert failures and all(int(case["reference"]) == scripted.truth(case["prompt"]) for case in failures)
    assert all(case["provenance"] for case in failures)
    assert any(
        mode["status"] == "confirmed" and mode["rule"].startswith("a >= 8") for mode in cli.json("modes", "s.db")
    )
    usage = cli.json("status", "s.db")["usage"]
    assert (usage["target"]["calls"], usage["generator"]["calls"]) == (len(target.calls), len(generator.calls))
    assert len(target.calls) <= 320
    assert 20 * len(generator.calls) <= len(target.calls)
    exported = cli("families", "s.db", "--toml").stdout
    assert tomllib.loads(exported)["family"]
    cli("families", write("lifted.toml", exported))


@pytest.mark.slow
def test_a_family_that_fails_everywhere_but_its_seed_is_suspect(cli, serve, write):
    def same_mistake_twice(call):
        return json.dumps(draft(f"{RIGHT} + (a != 12)")) if "solve(" in call.prompt else "no"

    data = write("shop.jsonl", [{"prompt": SEED.prompt, "reference": 113}])
    flags = serve(lambda call: str(scripted.truth(call.prompt))).flags() + serve(same_mistake_twice).flags(
        "g", "generator"
    )
    assert "is suspect" in cli("probe", "s.db", flags, "--data", data, "--budget", 100).stdout
    cli("recheck", "s.db")
    cli("replay", "s.db", "new.db")
    assert cli.json("status", "s.db")["failed"] == cli.json("status", "new.db")["failed"] == 0
    assert cli.json("modes", "s.db") == []


def test_a_useless_generator_pauses_the_run(cli, server, serve):
    generator = serve(lambda call: Said("{", cut=True))
    flags = server.flags() + generator.flags("g", "generator")
    said = cli("probe", "s.db", flags, "--topic", "tax law", "--budget", 500, status=3).stderr
    assert "nothing usable" in said and "cut off" in said
    assert (len(server.calls), len(generator.calls)) == (0, 24)
    assert cli.json("status", "s.db")["generator_offers"] == {"cut off": 8}


@pytest.mark.model
def test_a_generator_that_only_asserts_its_answers_pauses_the_run_and_a_better_one_resumes_it(cli, serve, write):
    questions = iter(["Who?", "Where?", "When?", "Why?", "How?", "Which?", "Whose?", "Whom?"])
    asserting = serve(
        lambda call: json.dumps({"question": next(questions), "answer": "Ada"} if "hard" in call.prompt else {})
    )
    target, data = serve(scripted.target), write("shop.jsonl", scripted.seeds(4))
    flags = target.flags() + asserting.flags("g", "generator")
    assert "neither code nor a quote" in cli("probe", "s.db", flags, "--data", data, "--budget", 100, status=3).stderr
    assert (len(target.calls), cli.json("status", "s.db")["unverified"]) == (8, 8)

    cli("resume", "s.db", serve(scripted.ScriptedGenerator()).flags("better", "generator"))
    assert any(case["family"] for case in cli.json("cases", "s.db"))


@pytest.mark.model
def test_a_mode_with_too_few_held_out_cases_is_tested_on_written_ones(cli, serve, write):
    numbers = itertools.count(100, 7)

    def question(is_negated):
        a, b = next(numbers), next(numbers)
        return {
            "question": f"{'Do not' if is_negated else 'Please do'} guess: {a} + {b}?",
            "answer": a + b,
            "code": f"{a} + {b}",
        }

    def generator(call):
        if call.prompt.startswith("Write one new"):
            return json.dumps(question("Do not guess" in call.prompt))
        return json.dumps(
            {"code": re.search(r"\d+ \+ \d+", call.prompt)[0]}
            if "computes the" in call.prompt
            else {"statement": "Ice is cold."}
        )

    rows = [question(at < 11) for at in range(30)]
    data = write("sums.jsonl", [{"prompt": row["question"], "reference": row["answer"]} for row in rows])
    target = serve(lambda call: "0" if "not" in call.prompt else flawless(call))
    cli("probe", "s.db", target.flags(), serve(generator).flags("g", "generator"), "--data", data, "--budget", 120)

    (mode,) = [mode for mode in cli.json("modes", "s.db") if mode["status"] == "confirmed"]
    assert mode["rule"] == "negation"
    assert "new cases" in mode["why"]
    assert mode["inside"]["failed"] == mode["inside"]["total"] >= 8
    assert mode["outside"]["failed"] == 0


@pytest.mark.slow
def test_references_come_from_documents_or_contradictions_and_never_from_its_word(cli, serve, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/policy.md").write_text("# Policy\n\nRefunds are paid within 14 days of a return.\n")
    offers = iter(
        [
            {"tool": "lookup", "query": "refund"},
            {"question": "How many days may a refund take?", "answer": 14, "quote": "Refunds are paid within 14 days"},
            {"answer": "14"},
            {"question": "How many staff work in returns?", "answer": "90"},
            {"statement": "Shipping is free."},
            {"question": "What is the fee in euros?", "rewording": "How large is the charge, in euros?"},
            {"same": "yes"},
        ]
    )
    generator = serve(lambda call: json.dumps(next(offers, {})))
    target = serve(lambda call: "True." if "True or false" in call.prompt else "5" if "charge" in call.prompt else "30")
    flags = target.flags() + generator.flags("g", "generator")
    cli("probe", "s.db", flags, "--topic", "our shop", "--knowledge", "docs", "--budget", 30)

    quoted, unbacked, negated, reworded = cli.json("cases", "s.db")[:4]
    assert "[policy.md] # Policy" in generator.calls[1].prompt
    assert (quoted["verdict"], quoted["provenance"]["document"]) == ("fail", "policy.md")
    assert "lookup" in quoted["provenance"]["tool calls"]
    assert unbacked["verdict"] == "unverified"
    assert [(case["verdict"], case["symptom"]) for case in (negated, reworded)] == [("fail", "contradiction")] * 2


def test_an_empty_topic_is_refused(cli, server):
    flags = server.flags() + server.flags("g", "generator")
    assert "topic is empty" in cli("probe", "s.db", flags, "--topic", " ", "--budget", 10, status=2).stderr


def test_a_failure_is_withdrawn_when_a_third_program_disputes_its_reference(cli, serve):
    def twice_wrong(call):
        code = "6 * 7" if "every fact" in call.prompt else "6 + 7"
        return json.dumps({"question": "What is 6 * 7?", "answer": 13, "code": code})

    flags = serve(flawless).flags() + serve(twice_wrong).flags("g", "generator")
    cli("probe", "s.db", flags, "--topic", "products", "--budget", 1)
    (case,) = cli.json("cases", "s.db")
    assert (case["verdict"], case["symptom"]) == ("unverified", "doubtful reference")
