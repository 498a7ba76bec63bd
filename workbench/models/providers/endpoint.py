"""One server, reached through its SDK. Whatever it sends becomes an answer or one of our faults."""

import json
from functools import partial
from importlib import import_module
from typing import Any

from workbench.core import addresses
from workbench.core.errors import Paused
from workbench.core.providers import SERVED
from workbench.core.settings import ModelSettings
from workbench.core.text import one_line
from workbench.models.providers import keys, sdks
from workbench.models.providers.faults import Transient, Unreachable, classify
from workbench.models.providers.protocol import Body, Protocol

_OF_A_LOGIN = "botocore", "google"  # the packages whose errors say that a cloud's credentials were not found


class Endpoint:
    def __init__(self, settings: ModelSettings, url: str | None) -> None:
        self._settings, self.url = settings, url
        self._client = sdks.client(settings, url)
        self._sdk = import_module(SERVED[settings.provider].sdk)
        # A whole address, spelt-out options and no headers about this machine save a fifth of the SDK's time.
        # A cloud's client makes its own address from the path.
        self._root = str(self._client.base_url).rstrip("/") if settings.provider in ("openai", "anthropic") else ""
        about = [name for name in self._client.default_headers if name.startswith("X-Stainless-")]
        unsent = dict.fromkeys([*about, "x-stainless-retry-count"], self._sdk.omit)
        self._options = {"headers": unsent, "params": {}, "max_retries": 0, "timeout": None}

    async def post(self, protocol: Protocol, body: Body) -> Body:
        """The server's answer, or else the fault that it amounts to."""
        try:
            answer = await self._answer(protocol, body)
        except self._sdk.APIStatusError as error:
            status, headers = error.response.status_code, error.response.headers
            if status < 300:  # the fault came inside a stream
                raise self._within({"error": error.body}) or self.no_reply(error.body) from None
            raise classify(status, headers, error.response.text, self._settings) from None
        except Exception as error:  # noqa: BLE001 - an SDK lets through its transport's, its parser's and a login's
            raise self._fault(error) from None
        if not isinstance(answer, dict):
            raise self.no_reply(answer)
        if fault := self._within(answer):
            raise fault
        return answer

    async def _answer(self, protocol: Protocol, body: Body) -> Any:
        """The JSON as it came. The SDK's typed replies cost more CPU, and drop what other servers add."""
        import httpx2

        post = partial(self._client.post, self._root + protocol.path, body=body, options=self._options)
        if not body.get("stream"):
            return _parsed((await post(cast_to=httpx2.Response)).content)
        stream = await post(cast_to=object, stream=True, stream_cls=self._sdk.AsyncStream[object])
        async with stream:
            if "stream" not in stream.response.headers.get("content-type", ""):
                return _parsed(await stream.response.aread())
            return protocol.joined([event async for event in stream])

    def _within(self, answer: Body) -> Exception | None:
        """The fault that a proxy reports after it has sent its 200."""
        match answer:
            case {"error": {"code": int(status)} | {"error": {"code": int(status)}}} if 400 <= status < 600:
                return classify(status, {}, json.dumps(answer), self._settings)
        return None

    def _fault(self, error: Exception) -> Exception:
        import httpx2

        cause = error.__cause__ if isinstance(error, self._sdk.APIConnectionError) and error.__cause__ else error
        said = one_line(keys.without_keys(str(cause) or type(cause).__name__, self._settings), 120)
        is_of_a_login = type(cause).__module__.startswith(_OF_A_LOGIN) or "resolve credentials" in said
        if is_of_a_login and "eventstream" not in type(cause).__module__:
            return Paused(f"There are no credentials for {self._settings.model}: {said}", self.advice)
        if isinstance(error, self._sdk.APIConnectionError | httpx2.TransportError | OSError):
            place = addresses.public(self.url) if self.url else self._settings.provider
            return Unreachable(f"the connection to {place} failed: {said}")
        return self._within({"error": getattr(error, "body", None)}) or self.no_reply(said)

    @property
    def advice(self) -> str:
        return keys.advice(self._settings, self.url)

    def no_reply(self, answer: object) -> Transient:
        said = one_line(keys.without_keys(str(answer), self._settings), 200)
        return Transient(f"the server sent something that is not a reply: {said}")

    async def close(self) -> None:
        await self._client.close()


def _parsed(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return content.decode(errors="replace")
