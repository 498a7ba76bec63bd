"""The secrets that go to a server. Each comes from the environment, and none may reach a message or a file."""

import os
import re
from collections.abc import Sequence
from string import Template
from urllib.parse import quote, unquote

from workbench.core import addresses
from workbench.core.errors import Paused
from workbench.core.providers import SERVED
from workbench.core.settings import ModelSettings

NO_KEY = "none"  # for a server that needs none, since the SDKs insist on one
_KEY_LIKE = re.compile(r"\b(?:sk|hf|key)[-_][\w*-]{8,}")
_OF_THE_CLOUDS = "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"


def variable(settings: ModelSettings, url: str | None) -> str | None:
    """The variable whose key goes to this address. A provider's own goes nowhere else, unless the user names it."""
    provider = SERVED[settings.provider]
    usual = (name for name in provider.keys if provider.owns(url) and os.environ.get(name, "").strip())
    return settings.api_key_env or next(usual, None)


def key(settings: ModelSettings, url: str | None) -> str | None:
    """The key for this address. None leaves it to a cloud's own credentials."""
    provider, name = SERVED[settings.provider], variable(settings, url)
    if name and (found := os.environ.get(name, "").strip()):
        return _sendable(found, name)
    if not name and provider.has_login and provider.owns(url):
        return None
    if not name and settings.base_urls and url != provider.usual_address:
        return NO_KEY
    raise Paused(
        f"There is no key for {settings.model}: {name or provider.keys[0]} is not set.",
        "Set it, name another variable with --api-key-env, or give --base-url for a server that needs no key.",
    )


def advice(settings: ModelSettings, url: str | None) -> str:
    """What to do when this address refuses the key."""
    provider = SERVED[settings.provider]
    if name := variable(settings, url):
        return f"Set {name} to a valid key, then run `workbench resume`."
    if provider.owns(url):
        return f"Set {' or '.join(provider.keys) or 'the credentials'}, or log in, then run `workbench resume`."
    own = " or ".join(provider.keys) or "a login"
    return (
        f"No key was sent, as {own} goes only to {settings.provider} or to the address in {provider.address_variable}. "
        "Name this server's key with `workbench resume --api-key-env VARIABLE`."
    )


def headers(settings: ModelSettings) -> dict[str, str]:
    try:
        return {
            name: _sendable(Template(value).substitute(os.environ).strip(), f"The header {name}")
            for name, value in settings.headers.items()
        }
    except (KeyError, ValueError) as error:
        raise Paused(f"A header needs a variable that is not set: {error}.", "Set it, or write $$ for a $.") from None


def headers_in_environment(settings: ModelSettings) -> dict[str, str]:
    """Those that the SDK adds by itself, from lines of `Name: value`."""
    name = SERVED[settings.provider].headers_variable
    lines = (line.partition(":") for line in os.environ.get(name, "").split("\n") if ":" in line)
    return {header.strip(): value.strip() for header, _, value in lines}


def query(url: str | None) -> dict[str, str]:
    try:
        return addresses.parameters(url or "")
    except (KeyError, ValueError) as error:
        cause = f"The base URL needs a variable that is not set: {error}."
        raise Paused(cause, "Set it, or write $$ for a $.") from None


def _sendable(value: str, source: str) -> str:
    """The transport would refuse it on every call, and quote it in its error."""
    if not (value.isascii() and value.isprintable()):
        raise Paused(f"{source} holds a line break or a character that HTTP cannot send.", "Set it again.")
    return value


def in_use(settings: ModelSettings, shortest: int = 16) -> list[str]:
    """The secrets, the longest first. A short one is a stand-in such as `none`, which a reply may hold anyway."""
    names = [*settings.variables, *_OF_THE_CLOUDS, *(name for each in SERVED.values() for name in each.keys)]
    found = [os.environ.get(name, "").strip() for name in names]
    if settings.provider in SERVED:
        found += [each for url in settings.addresses if url for each in addresses.secrets_in(url)]
        found += [value.rpartition(" ")[2] for value in headers_in_environment(settings).values()]
    spellings = {form for each in found for form in (each, unquote(each), quote(unquote(each), safe=""))}
    return sorted((each for each in spellings if len(each) >= shortest), key=len, reverse=True)


def masked(text: str, secrets: Sequence[str]) -> str:
    for each in secrets:
        text = text.replace(each, "[key]")
    return text


def without_keys(text: str, settings: ModelSettings) -> str:
    """Servers quote keys back in their errors, and errors are stored and shown."""
    return _KEY_LIKE.sub("[key]", masked(text, in_use(settings, shortest=4)))
