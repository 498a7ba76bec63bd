"""Images tell cases apart, and reach the target and the judge."""

import base64
import json
from pathlib import Path

import pytest

from tests.server import Raw
from workbench.logs import limits

PNG = b"\x89PNG\r\n\x1a\n"


def picture(at):
    return base64.b64encode(PNG + bytes([at] * 30)).decode()


def asking(url, reference):
    parts = [{"type": "text", "text": "How many dots?"}, {"type": "image_url", "image_url": {"url": url}}]
    return {"messages": [{"role": "user", "content": parts}], "reference": reference}


@pytest.fixture
def dots():
    return [asking(f"data:image/png;base64,{picture(at)}", 3) for at in range(5)]


def test_questions_that_differ_only_in_their_image_are_cases(cli, write, dots):
    cli("import", "s.db", write("log.jsonl", [row | {"response": str(at)} for at, row in enumerate(dots)]))
    assert [each["verdict"] for each in cli.json("cases", "s.db")] == ["fail"] * 3 + ["pass", "fail"]


@pytest.mark.parametrize("protocol", ["openai", "anthropic"])
def test_the_target_gets_each_image(cli, write, serve, dots, protocol):
    said = {"choices": [{"message": {"content": "3"}, "finish_reason": "stop"}]}
    server = serve(
        lambda call: Raw(200, said | {"content": [{"type": "text", "text": "3"}], "stop_reason": "end_turn"})
    )
    cli("baseline", "s.db", server.flags(protocol=protocol), "--data", write("dots.jsonl", dots))
    assert all(sum(picture(at) in json.dumps(call.body) for call in server.calls) == 1 for at in range(5))
    assert cli.json("status", "s.db")["passed"] == 5


def test_the_judge_gets_the_image(cli, write, serve, dots):
    judge = serve(lambda call: '{"verdict": "pass"}')
    log = write("log.jsonl", [{"messages": dots[0]["messages"], "response": "Three."}])
    cli("import", "s.db", log, "--rubric", "The count is right.", judge.flags(role="judge"))
    assert picture(0) in json.dumps(judge.calls[0].body)


def test_a_target_that_takes_no_image_is_refused(cli, write, dots):
    write("blind.py", "def ask(prompt):\n    return '3'\n")
    said = cli("baseline", "s.db", "--model", "python/blind:ask", "--data", write("d.jsonl", dots), status=2).output
    assert "image" in said


def test_an_address_is_passed_on_and_never_fetched(cli, write, serve):
    host, target = serve(), serve(lambda call: "3")
    asked = []
    host.verify_request = lambda request, address: asked.append(address)
    cli("baseline", "s.db", target.flags(), "--data", write("d.jsonl", [asking(f"{host.url}/a.png", 3)]))
    assert f"{host.url}/a.png" in json.dumps(target.calls[0].body) and not asked


def test_a_file_is_read_only_from_beside_the_data(cli, write, serve):
    Path("data").mkdir()
    for name, at in (("data/a.png", 1), ("b.png", 2)):
        Path(name).write_bytes(base64.b64decode(picture(at)))
    target, row = serve(lambda call: "3"), {"question": "How many dots?", "answer": 3}
    cli("baseline", "a.db", target.flags(), "--data", write("data/a.jsonl", [row | {"image": "a.png"}]))
    cli("baseline", "b.db", target.flags(), "--data", write("data/b.jsonl", [row | {"image": "../b.png"}]), status=2)
    assert [picture(1) in json.dumps(call.body) for call in target.calls] == [True]


def test_an_image_has_a_size_limit(cli, write, dots, monkeypatch):
    monkeypatch.setattr(limits, "LARGEST_IMAGE", 20)
    said = cli("import", "s.db", write("log.jsonl", [dots[0] | {"response": "3"}]), status=2).output
    assert "row 1" in said and "image" in said


def test_redaction_removes_images(cli, write, dots):
    cli("import", "s.db", write("log.jsonl", [row | {"response": "3"} for row in dots]))
    for name in ("out.db", "out.jsonl"):
        cli("export", "s.db", "-o", name, "--redact", "nobody")
        assert picture(0).encode() not in Path(name).read_bytes()
