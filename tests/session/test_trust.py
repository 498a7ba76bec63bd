import json
from pathlib import Path

import pytest

from workbench.core import addresses
from workbench.core.addresses import is_loopback, public
from workbench.core.errors import WorkbenchError
from workbench.core.machine import agreements, home
from workbench.core.records import Case
from workbench.core.settings import ModelSettings
from workbench.runs.baseline import Baseline
from workbench.session import trust
from workbench.store.file import Store
from workbench.store.slots import Setting


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "my-model-key")
    monkeypatch.setenv("CLOUD_SECRET", "my-cloud-secret")


@pytest.fixture
def remote(server, monkeypatch):
    """The test's own server, which the guard takes for another machine."""
    monkeypatch.setattr(addresses, "is_loopback", lambda url: False)
    return server


def at(server, **more):
    return {"model": "openai/m", "base_urls": [f"{server.url}/v1"], **more}


def receive(check=None, **stored):
    """Someone else's session, with a run that waits to be resumed."""
    with Store.create(Path("theirs.db")) as store:
        for name, value in stored.items():
            Setting(name, dict).put(store, value)
        Baseline.queue(store, [Case("What is 5 - 2?", 3, check)])


@pytest.mark.parametrize("command", [["resume"], ["baseline"], ["probe", "--budget", 9]], ids=lambda each: each[0])
def test_their_endpoint_gets_no_key(cli, remote, family, command):
    receive(target=at(remote))
    result = cli(command, "theirs.db", [] if command == ["resume"] else ["--family", family], status=2)
    assert f"send its prompts to {remote.url}/v1" in result.stderr
    assert "workbench trust theirs.db" in result.stderr
    assert not remote.calls


def test_agreeing_once_is_remembered(cli, remote):
    receive(target=at(remote, api_key_env="OPENAI_API_KEY"))
    assert "send OPENAI_API_KEY" in cli("trust", "theirs.db", status=1).stdout
    cli("resume", "theirs.db", status=2)
    cli("trust", "theirs.db", "--yes")
    agreements._typed.clear()
    cli("resume", "theirs.db")
    assert remote.calls[0].headers["authorization"] == "Bearer my-model-key"


def test_typing_the_address_is_agreeing(cli, remote):
    receive(target=at(remote))
    cli("resume", "theirs.db", remote.flags())
    assert len(remote.calls) == 1


def test_typing_only_the_model_does_not_agree_to_their_address(cli, remote):
    receive(target=at(remote))
    cli("resume", "theirs.db", "--model", "openai/m", status=2)
    assert not remote.calls


@pytest.mark.parametrize("more", [{"api_key_env": "CLOUD_SECRET"}, {"headers": {"X-Trace": "${CLOUD_SECRET}"}}])
def test_a_trusted_address_gets_no_other_variable(cli, remote, data, more):
    cli("baseline", "mine.db", remote.flags(), "--data", data, "--limit", 1)
    receive(target=at(remote, **more))
    assert "CLOUD_SECRET" in cli("resume", "theirs.db", remote.flags(), status=2).stderr
    assert len(remote.calls) == 1


def test_their_judge_gets_no_key(cli, remote, serve):
    mine = serve()
    receive(target=at(mine), judge=at(remote))
    assert remote.url in cli("resume", "theirs.db", mine.flags(), status=2).stderr
    assert not remote.calls


def test_a_made_up_provider_cannot_pick_another_key(cli, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("BANK_API_KEY", "my-bank-key")
    receive(target={"model": "bank/m"})
    assert "Unknown model" in cli("resume", "theirs.db", status=2).stderr
    assert not server.calls


@pytest.mark.parametrize("where", ["target", "judge", "run", "case"])
def test_their_code_is_not_loaded(cli, server, write, where):
    write("their_code.py", "open('loaded', 'w').close()\ndef call(*_): return True")
    name = "python/their_code:call"
    stored = {"run": {"run": {"checker": name}}, "case": {"check": name}}.get(where, {where: {"model": name}})
    receive(**{"target": at(server), **stored})
    for command in ("status", "cases"):
        cli(command, "theirs.db")
    for command in ("resume", "recheck") if where != "target" else ("resume", "baseline"):
        assert "run the Python code their_code:call" in cli(command, "theirs.db", status=2).stderr
    assert not Path("loaded").exists()
    cli("trust", "theirs.db", "--yes")
    assert home.read("trusted", []) == ["run the Python code their_code:call"]


@pytest.mark.parametrize(
    ("url", "local"),
    [
        ("http://127.0.0.1:8000/v1", True),
        ("http://LOCALHOST/v1", True),
        ("http://[::1]:8000", True),
        ("http://127.0.0.1.models.invalid/v1", False),
        ("http://localhost@models.invalid/v1", False),
        ("http://models.invalid/#@localhost", False),
    ],
)
def test_only_this_machine_needs_no_agreement(url, local):
    assert is_loopback(url) == local
    assert trust.of_model(ModelSettings("openai/m", (url,))) == (
        [] if local else [f"send its prompts to {public(url)}"]
    )


def test_an_address_that_cannot_be_parsed_is_not_this_machine():
    assert not is_loopback("http://[")
    with pytest.raises(WorkbenchError, match="not a web address"):
        trust.of_model(ModelSettings("openai/m", ("http://[",)))


@pytest.mark.parametrize("how", ["header", "key", "query", "environment"])
def test_their_server_on_this_machine_gets_no_variable_unasked(cli, server, monkeypatch, how):
    named = {
        "header": {"headers": {"X-Trace": "$CLOUD_SECRET"}},
        "key": {"api_key_env": "CLOUD_SECRET"},
        "query": {"base_urls": [f"{server.url}/v1?x=$CLOUD_SECRET"]},
    }
    if how == "environment":
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: my-gateway-secret")
    receive(target=at(server, **named.get(how, {})))
    assert "workbench trust" in cli("resume", "theirs.db", status=2).stderr and not server.calls
    cli("trust", "theirs.db", "--yes")
    cli("resume", "theirs.db")
    assert "-secret" in str(server.calls[0])


def test_agreeing_to_send_a_key_is_agreeing_to_send_less():
    agreements.agree(["send A, B to https://models.invalid/v1"])
    demands = [f"send {what} to https://models.invalid/v1" for what in ("B", "its prompts", "B, C")]
    assert agreements.missing(demands) == demands[2:]


@pytest.mark.parametrize("content", ["{", json.dumps("agreed"), json.dumps([["agreed"], {}])])
def test_a_damaged_record_of_agreements_agrees_to_nothing(content):
    home.write("trusted", [])
    (home.state_folder() / "trusted.json").write_text(content)
    assert agreements.missing(["agreed"]) == ["agreed"]
