"""`workbench families`"""

from workbench.families import family_files

BREAKS_WHEN_HARD = """
[[family]]
name = "lookup"
prompt = "Which letter is number {n}?"
answer = "'abc'[n - 1]"
[family.params]
n = { min = 1, max = 3, up_to = 9 }
"""


def test_it_lists_every_built_in_family(cli):
    listed = [line.split()[0] for line in cli("families").stdout.splitlines()[1:]]
    assert listed == [each["name"] for each in cli.json("families")] == [each.name for each in family_files.built_in()]


def test_a_preview_shows_cases_escalation_and_prerequisites(cli):
    shown = cli("families", "subtraction", "--draws", 4).stdout
    assert shown.startswith("subtraction: works; 8,100 draws. Rules may use a, b, answer.")
    assert "Escalation raises a to 999,999,999,999" in shown
    assert shown.count("What is") == 4 and shown.count("needs: ") == 2


def test_a_topic_previews_its_families_and_offers_no_seed_or_passage_to_rules(cli):
    shown = cli("families", "recall").stdout
    assert (
        "needle: works" in shown
        and "latest-value: works" in shown
        and "Rules may use lines, depth, locker, answer." in shown
    )


def test_it_checks_a_file(cli, family):
    assert "difference: works; 360,000 draws" in cli("families", family).stdout


def test_a_built_in_family_can_be_copied_and_edited(cli, write):
    copy = write("mine.toml", cli("families", "negation", "recall", "--toml").stdout)
    assert family_files.find([str(copy)]) == family_files.find(["negation", "recall"])


def test_it_reads_the_families_of_a_session(cli, family, server):
    cli("baseline", "s.db", "--family", family, "--model", "openai/m", "--base-url", f"{server.url}/v1", "--limit", 2)
    assert [each["name"] for each in cli.json("families", "s.db")] == ["difference"]


def test_it_finds_code_that_fails_only_after_escalation(cli, write):
    said = cli("families", write("hard.toml", BREAKS_WHEN_HARD), status=2).stderr
    assert "highest difficulty" in said and "IndexError" in said


def test_bad_input_gets_an_error_and_no_preview(cli, write, tmp_path):
    broken = write("broken.toml", BREAKS_WHEN_HARD.replace("{n}", "{m}"))
    for name, problem in [("additon", "neither"), ("gone.toml", "gone.toml"), ("gone.db", "gone.db"), (broken, "{m}")]:
        result = cli("families", name, status=2)
        assert problem in result.stderr and not result.stdout
    assert not (tmp_path / "gone.db").exists()
