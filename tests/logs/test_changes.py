"""A file that is imported again after it has changed."""

from tests.logs.samples import essays, log_of


def test_other_scores_are_taken_as_corrections(cli, write):
    cli("import", "s.db", write("log.jsonl", essays(score=lambda at, ok: int(ok))))
    said = cli("import", "s.db", write("log.jsonl", essays(score=lambda at, ok: int(at > 0)))).output
    status = cli.json("status", "s.db")
    assert (status["failed"], status["passed"]) == (1, 39) and "9 scores" in said


def test_other_references_are_taken_as_corrections(cli, write):
    rows = log_of(id=lambda at, ok: f"q{at}")
    cli("import", "s.db", write("log.jsonl", rows))
    rows[0]["reference"] += 30
    said = cli("import", "s.db", write("log.jsonl", rows)).output
    status = cli.json("status", "s.db")
    assert (status["failed"], status["passed"]) == (9, 31) and "1 reference" in said
    assert "Imported 0" in cli("import", "s.db", "log.jsonl").output


def test_another_field_as_the_reply_is_refused(cli, write):
    log = write("log.jsonl", log_of(draft=lambda at, ok: f"Perhaps {at}."))
    cli("import", "s.db", log)
    assert "new session" in cli("import", "s.db", log, "--response-column", "draft", status=2).output
    assert cli.json("status", "s.db")["passed"] == 30
