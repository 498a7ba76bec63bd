from pathlib import Path

import pytest

from workbench.store.cases import results
from workbench.store.file import Store

LOGS = Path(__file__).parents[1] / "fixtures" / "logs"
SUMS = [{"prompt": f"What is {n} + 1?", "reference": n + 1, "response": str(n + 1 if n else 9)} for n in range(3)]


@pytest.fixture
def tally(cli):
    """The session's passes, failures and unverified cases."""

    def tally():
        status = cli.json("status", "s.db")
        return status["passed"], status["failed"], status["unverified"]

    return tally


def stored():
    with Store.open(Path("s.db")) as store:
        return [(result.case.prompt, repeat, result.reply.text) for _, _, repeat, result in results.every_reply(store)]


@pytest.mark.parametrize("name", ["inspect.eval", "inspect.json.gz", "lm-eval", "promptfoo.json.gz"])
def test_a_log_imports_once_however_often_it_is_given(cli, tally, name):
    assert "Imported 30 new replies" in cli("import", "s.db", LOGS / name).stdout
    assert "Imported 0 new replies" in cli("import", "s.db", LOGS / name).stdout
    assert tally() == (23, 7, 0)
    assert [prompt for prompt, _, _ in stored()[:2]] == ["What is 1000 * 139?", "What is 1001 + 869?"]


def test_a_file_that_grew_adds_only_its_new_rows(cli, write, tally):
    cli("import", "s.db", write("a.jsonl", SUMS[:2]))
    assert "Imported 1 new reply" in cli("import", "s.db", write("a.jsonl", SUMS)).stdout
    assert tally() == (2, 1, 0)


def test_further_replies_to_a_case_are_its_repeats(cli, write, tally):
    path = write("a.jsonl", [SUMS[1], SUMS[1], SUMS[1] | {"response": "7"}])
    assert "repeats of an earlier case: 2 rows" in cli("import", "s.db", path).stderr
    cli("import", "s.db", path)
    assert [row[1:] for row in stored()] == [(0, "2"), (1, "2"), (2, "7")]
    assert tally() == (1, 0, 0)


def test_disagreements_with_the_other_tool_are_listed(cli, write, tally):
    rows = [row | {"score": score} for row, score in zip(SUMS, (1, 0, 1), strict=True)]
    lines = cli("import", "s.db", write("a.jsonl", rows)).stdout.splitlines()
    assert "differs from the file's on 2 cases" in lines[2]
    assert [(float(line.split()[1]), line.split()[2]) for line in lines[-2:]] == [(1, "fail"), (0, "pass")]
    assert tally() == (2, 1, 0)


@pytest.mark.parametrize(("flags", "expected"), [([], (2, 1, 1)), (["--pass-score", 0.8], (1, 2, 1))])
def test_prompts_and_scores_are_enough(cli, write, tally, flags, expected):
    cli("import", "s.db", write("a.csv", "prompt,score\nA,0.9\nB,0.5\nC,0\nD,\n"), flags)
    assert tally() == expected


def test_a_chat_log_with_no_reference_waits_for_a_verdict(cli, write, tally):
    chat = [{"role": "user", "content": "Hello?"}, {"role": "assistant", "content": "Hello."}]
    cli("import", "s.db", write("a.jsonl", [{"messages": chat}]))
    assert (stored(), tally()) == ([("Hello?", 0, "Hello.")], (0, 0, 1))


def test_flags_choose_the_columns(cli, write, tally):
    flags = ["--prompt-column", "q", "--reference-column", "a", "--response-column", "r"]
    assert "prompt = 'q'" in cli("import", "s.db", write("a.csv", "q,a,r\nOne and one?,2,2\n"), flags).stderr
    assert tally() == (1, 0, 0)


def test_a_session_holds_one_models_replies(cli, write):
    cli("import", "s.db", write("a.jsonl", SUMS), "--name", "small")
    assert "from small, not big" in cli("import", "s.db", "a.jsonl", "--name", "big", status=2).stderr


@pytest.mark.parametrize(
    ("rows", "message"),
    [([{"prompt": "A", "reference": 1}], "--response-column"), ([SUMS[0], {"response": "1"}], "a.jsonl, row 2")],
)
def test_a_refused_file_leaves_no_session(cli, write, rows, message):
    assert message in cli("import", "s.db", write("a.jsonl", rows), status=2).stderr
    assert not Path("s.db").exists()
