"""One server's address, key and connections."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from string import Template
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from workbench.core.errors import Paused
from workbench.core.settings import ModelSettings, is_loopback
from workbench.core.text import one_line
from workbench.models.providers.faults import Transient, Unreachable, classify, without_keys

if TYPE_CHECKING:
    import aiohttp

_HOSTED = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_FROM_THE_ENVIRONMENT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


def key_name(settings: ModelSettings) -> str:
    return settings.api_key_env or f"{settings.provider.upper()}_API_KEY"


def api_key(settings: ModelSettings) -> str:
    if key := os.environ.get(key_name(settings), "").strip():
        return _sendable(key, key_name(settings))
    if settings.base_urls and not settings.api_key_env:
        return "none"
    raise Paused(
        f"There is no key for {settings.model}: {key_name(settings)} is not set.",
        "Set it, name another variable with --api-key-env, or give --base-url for a server that needs no key.",
    )


def _sendable(value: str, source: str) -> str:
    """The transport would refuse it on every call, and quote it in its error."""
    if not (value.isascii() and value.isprintable()):
        raise Paused(f"{source} holds a line break or a character that HTTP cannot send.", "Set it again.")
    return value


def headers(settings: ModelSettings) -> dict[str, str]:
    try:
        return {
            name: _sendable(Template(value).substitute(os.environ).strip(), f"The header {name}")
            for name, value in settings.headers.items()
        }
    except (KeyError, ValueError) as error:
        raise Paused(f"A header needs a variable that is not set: {error}.", "Set it, or write $$ for a $.") from None


def _of_provider(settings: ModelSettings, host: str) -> dict[str, str]:
    key = api_key(settings)
    if settings.provider == "anthropic":
        token = os.environ.get("ANTHROPIC_AUTH_TOKEN", "").strip()
        bearer = {"Authorization": f"Bearer {_sendable(token, 'ANTHROPIC_AUTH_TOKEN')}"} if token else {}
        return {"x-api-key": key, "anthropic-version": "2023-06-01", **bearer}
    named = {name: _sendable(os.environ[each], each) for name, each in _FROM_THE_ENVIRONMENT.items() if os.getenv(each)}
    return {"Authorization": f"Bearer {key}", **named, **({"api-key": key} if host.endswith(".azure.com") else {})}


def _proxy(scheme: str, host: str) -> str | None:
    from urllib.request import getproxies, proxy_bypass

    return None if proxy_bypass(host) else getproxies().get(scheme) or getproxies().get("all")


class Endpoint:
    """It posts JSON itself: the providers' SDKs take a second to import, and double the CPU of a call."""

    def __init__(self, settings: ModelSettings, base_url: str | None) -> None:
        self._settings, provider = settings, settings.provider
        self._url = urlsplit(base_url or os.environ.get(f"{provider.upper()}_BASE_URL") or _HOSTED[provider])
        host, own = self._url.hostname or "", headers(settings)
        usual = {"Content-Type": "application/json", "User-Agent": "workbench", **_of_provider(settings, host)}
        self._headers = {name: each for name, each in usual.items() if name.lower() not in map(str.lower, own)} | own
        self._proxy = None if is_loopback(self._url.netloc) else _proxy(self._url.scheme, host)
        self._session: aiohttp.ClientSession | None = None

    async def post(self, path: str, body: Mapping[str, Any]) -> dict[str, Any]:
        """The server's answer, or else the fault that it amounts to."""
        import aiohttp

        self._session = self._session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            headers=self._headers,
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        url = self._url._replace(path=self._url.path.rstrip("/") + path).geturl()
        try:
            # A redirect is not followed, as it could take the key to another host.
            async with self._session.post(
                url, data=json.dumps(body).encode(), proxy=self._proxy, allow_redirects=False
            ) as response:
                content = await response.read()
        except (aiohttp.ClientError, OSError, ValueError) as error:
            cause = one_line(without_keys(str(error) or type(error).__name__, self._settings), 120)
            raise Unreachable(f"the connection to {self._url.geturl()} failed: {cause}") from None
        if response.status >= 300:
            raise classify(response.status, response.headers, content.decode(errors="replace"), self._settings)
        try:
            answer = dict(json.loads(content))
        except (ValueError, TypeError, RecursionError):
            raise self.no_reply(content.decode(errors="replace")) from None
        match answer:
            case {"error": {"code": int(status)}} if 400 <= status < 600:  # a proxy that had already sent its 200
                raise classify(status, {}, json.dumps(answer), self._settings)
        return answer

    def no_reply(self, answer: object) -> Transient:
        said = one_line(without_keys(str(answer), self._settings), 200)
        return Transient(f"the server sent something that is not a reply: {said}")

    async def close(self) -> None:
        if self._session:
            await self._session.close()
