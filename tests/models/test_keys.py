"""Where a key or an address from the environment goes, and where it never does."""

from pathlib import Path

import pytest

from tests.server import flawless, refusal
from workbench.core import addresses
from workbench.store import kept, settings
from workbench.store.file import Store

SECRET = "c2lnbmF0dXJl+MDEyMzQ1Njc4OQ=="
KEYS = [("openai", "OPENAI_API_KEY"), ("anthropic", "ANTHROPIC_API_KEY"), ("anthropic", "ANTHROPIC_AUTH_TOKEN")]


def everything(*more):
    return "".join([*more, *(each.read_bytes().decode("latin-1") for each in Path().rglob("*") if each.is_file())])


@pytest.mark.parametrize(("protocol", "variable"), KEYS)
def test_a_providers_key_goes_to_another_server_only_when_it_is_named(
    cli, serve, data, monkeypatch, protocol, variable
):
    for name in (variable, "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "open-sesame")
    server = serve(lambda call: flawless(call) if "sesame" in str(call.headers) else refusal(401, "Who are you?"))
    said = cli("baseline", "s.db", server.flags(protocol=protocol), "--data", data, status=3).stderr
    assert "No key was sent" in said and variable in said and "--api-key-env" in said
    cli("resume", "s.db", "--api-key-env", variable)
    assert cli.json("status", "s.db")["passed"] == 40


@pytest.mark.parametrize(("protocol", "variable"), KEYS)
def test_the_address_in_its_own_variable_gets_the_key_and_is_the_targets(
    cli, serve, data, monkeypatch, protocol, variable
):
    own, later = serve(), serve()
    monkeypatch.setenv(variable, "open-sesame")
    monkeypatch.setenv(f"{protocol.upper()}_BASE_URL", own.flags(protocol=protocol)[-1])
    model = {"openai": "openai/gpt-4o", "anthropic": "anthropic/claude-sonnet-4-5"}[protocol]
    cli("baseline", "s.db", "--model", model, "--data", data, "--limit", 1)
    assert "sesame" in str(own.calls[0].headers) and cli.json("status", "s.db")["usage"]["target"]["cost"] is None
    monkeypatch.setenv(f"{protocol.upper()}_BASE_URL", later.flags(protocol=protocol)[-1])
    cli("baseline", "s.db", "--model", model, "--data", data, "--limit", 2)
    assert (len(own.calls), len(later.calls)) == (2, 0) and "sesame" not in str(own.calls[1].headers)


@pytest.mark.parametrize(
    "query", ["sig=abc", "code=abc", "subscription-key=abc", "t=0a1b2c3d4e5f6a7b8c9d", "sv=1&sig=x"]
)
def test_a_secret_in_a_base_url_is_refused(cli, server, data, query):
    flags = "--model", "openai/m", "--base-url", f"{server.url}/v1?{query}"
    assert "$NAME" in cli("baseline", "s.db", *flags, "--data", data, status=2).stderr
    assert not Path("s.db").exists() and not addresses.secrets_in("https://x.invalid/?api-version=2025-04-01-preview")


@pytest.mark.parametrize("is_typed", [True, False])
def test_a_secret_from_a_variable_reaches_the_server_and_nothing_else(cli, serve, data, monkeypatch, is_typed):
    server = serve(lambda call: refusal(400, f"Bad: {call.path}") if "29 - 1?" in call.prompt else flawless(call))
    monkeypatch.setenv("SIG", SECRET)
    if not is_typed:
        monkeypatch.setenv("OPENAI_API_KEY", "made-up")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1?api-version=1&sig={SECRET}")
    typed = ["--base-url", f"{server.url}/v1?api-version=1&sig=$SIG"] if is_typed else []
    said = cli("baseline", "s.db", "--model", "openai/m", typed, "--data", data, "--limit", 3).output
    cli("report", "s.db", "-o", "report.md")
    assert server.calls[0].path == "/v1/chat/completions?api-version=1&sig=c2lnbmF0dXJl%2BMDEyMzQ1Njc4OQ%3D%3D"
    assert "MDEyMzQ1" not in everything(said) and "sig=[key]" in everything()


def test_a_secret_that_an_earlier_release_stored_still_works_and_is_not_shown(cli, server, data):
    cli("baseline", "s.db", server.flags(), "--data", data, "--limit", 1)
    with Store.open(Path("s.db")) as store:
        url = f"{server.url}/v1?sig=open-sesame"
        kept.MODELS["target"].put(store, settings.model(store).updated({"base_urls": [url]}))
        kept.COMMANDS.put(store, [f"workbench baseline s.db --base-url '{url}'"])
    cli("baseline", "s.db", "--data", data, "--limit", 2)
    cli("report", "s.db", "-o", "report.md")
    assert server.calls[1].path.endswith("?sig=open-sesame")
    assert "sesame" not in Path("report.md").read_text() + cli("diff", "s.db", "s.db", "--json").output


@pytest.mark.parametrize("header", ["x-api-key", "authorization"])
async def test_a_key_in_a_header_of_the_environment_is_not_displaced(asker, server, protocol, monkeypatch, header):
    monkeypatch.setenv(f"{protocol.upper()}_CUSTOM_HEADERS", f"{header.title()}: open-sesame")
    await asker(server, protocol=protocol)()
    assert server.calls[0].headers[header] == "open-sesame"
