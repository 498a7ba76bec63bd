import pytest

from tests.server import Raw, flawless, refusal
from workbench.core.settings import ModelSettings
from workbench.session import setup

KEY, TOKEN = "open-sesame-0123456", "abracadabra-0123456"


def everything_written(folder):
    return b"".join(each.read_bytes() for each in folder.rglob("*") if each.is_file()).decode(errors="replace")


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (refusal(401, f"Wrong: {KEY}, {TOKEN}"), 3),
        (refusal(400, f"Bad: {KEY}, {TOKEN}"), 3),
        (refusal(413, f"Too long: {KEY}, {TOKEN}"), 3),
        (Raw(200, f"<p>{KEY}, {TOKEN}</p>"), 3),
        (f"You sent {KEY} and {TOKEN}.", 0),
    ],
    ids=["401", "400", "413", "html", "reply"],
)
def test_no_key_is_stored_or_shown_even_when_the_server_quotes_it(
    cli, serve, data, monkeypatch, tmp_path, answer, status
):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    monkeypatch.setenv("GATEWAY", TOKEN)
    server = serve(lambda call: answer)
    options = ["--data", data, "--limit", 1, "--header", "X-Auth: $GATEWAY", "--patience", 1e-9]
    options += ["--api-key-env", "OPENAI_API_KEY"]
    said = cli("baseline", "s.db", server.flags(), options, status=status).output
    assert (server.calls[0].headers["authorization"], server.calls[0].headers["x-auth"]) == (f"Bearer {KEY}", TOKEN)
    seen = said + cli("status", "s.db").output + everything_written(tmp_path)
    assert "[key]" in seen
    assert KEY not in seen
    assert TOKEN not in seen


@pytest.mark.parametrize(
    "given",
    [
        ["--header", f"Authorization: Bearer {KEY}"],
        ["--header", f"x-api-key: {KEY}"],
        ["--extra-body", f'{{"api_key": "{KEY}"}}'],
        ["--base-url", f"http://me:{KEY}@127.0.0.1:9/v1"],
        ["--base-url", f"http://127.0.0.1:9/v1?key={KEY}"],
        ["--api-key-env", KEY],
    ],
)
def test_a_key_typed_as_a_setting_is_refused(cli, server, data, tmp_path, given):
    said = cli("baseline", "s.db", server.flags(), "--data", data, given, status=2).output
    assert KEY not in said + everything_written(tmp_path)
    assert not (tmp_path / "s.db").exists()


@pytest.mark.parametrize(
    "other", [["--model", "openai/other"], ["--system", "Be brief."], ["--temperature", 1], ["--max-tokens", 9]]
)
def test_another_target_is_refused(cli, server, data, tmp_path, other):
    cli("baseline", "s.db", server.flags(), "--data", data, "--limit", 1)
    before = (tmp_path / "s.db").read_bytes()
    assert "workbench replay s.db" in cli("baseline", "s.db", "--data", data, other, status=2).stderr
    assert (len(server.calls), (tmp_path / "s.db").read_bytes()) == (1, before)


def test_a_mistyped_model_can_be_corrected_before_any_reply(cli, serve, data):
    server = serve(lambda call: flawless(call) if call.body["model"] == "m" else refusal(404, "no such model"))
    options = ["--data", data, "--limit", 1]
    assert "does not know the model 'typo'" in cli("baseline", "s.db", server.flags("typo"), options, status=2).stderr
    cli("baseline", "s.db", "--model", "openai/m", options)
    status = cli.json("status", "s.db")
    assert (status["target"], status["state"], status["passed"]) == ("openai/m", "idle", 1)


def test_the_target_and_run_settings_are_remembered(cli, serve, family):
    server = serve(flawless)
    cli("baseline", "s.db", server.flags(), "--family", family, "--limit", 2, "--seed", 7, "--system", "Be brief.")
    cli("baseline", "s.db", "--limit", 5)
    cli("baseline", "t.db", server.flags(), "--family", family, "--limit", 5, "--seed", 7)
    assert [call.system for call in server.calls] == ["Be brief."] * 5 + [""] * 5
    assert cli.json("cases", "s.db") == cli.json("cases", "t.db")


def test_another_provider_inherits_the_prompt_but_not_the_address_or_key():
    old = ModelSettings("openai/m", ("https://models.invalid/v1",), "Be brief.", api_key_env="MINE", price=(1, 2))
    assert setup.changed(old, {"model": "anthropic/m"}) == ModelSettings("anthropic/m", system="Be brief.")


@pytest.mark.parametrize("command", ["status", "cases", "modes", "pause", "resume", "recheck", "trust"])
def test_a_mistyped_path_creates_no_file(cli, tmp_path, command):
    assert "There is no session at typo.db" in cli(command, "typo.db", status=2).stderr
    assert list(tmp_path.iterdir()) == []
