"""What the two HTTP protocols share: keys, posting, and parameters that a server refuses."""

from __future__ import annotations

import json
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from string import Template
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, cast

from workbench.core.asking import Request
from workbench.core.errors import Paused, WorkbenchError
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings
from workbench.core.text import one_line
from workbench.models.faults import BadRequest, PromptRejected, Transient, Unreachable, classify, without_keys

if TYPE_CHECKING:
    import httpx2

_RENAMED = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_ESSENTIAL = ("model", "messages", "system", "tools")
_OUT_OF_RANGE = re.compile(
    r"too (large|small|high|low)|(less|greater) than|between|at (most|least)|m(ax|in)imum|range|[<>]=? ?\d",
    re.IGNORECASE,
)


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


def tool_calls_as_text(calls: list[tuple[str, Any]]) -> str:
    return json.dumps([{"name": name, "arguments": arguments} for name, arguments in calls], ensure_ascii=False)


class ServedModel(ABC):
    """One endpoint. The SDK makes the first request. Later ones reuse its address, headers and transport.

    Working those out again for every call would be a fifth of its CPU.
    """

    sdk: ModuleType
    client_name: ClassVar[str]
    path: ClassVar[str]

    def __init__(
        self,
        settings: ModelSettings,
        base_url: str | None,
        adjusted: dict[str, str | None],
        notify: Callable[[str], None],
    ) -> None:
        self.settings = settings.validated()  # they may come from someone else's file
        self._adjusted = adjusted
        self._notify = notify
        self._http: httpx2.AsyncClient = self.sdk.DefaultAioHttpClient(event_hooks={"request": [self._remember]})
        self._first: httpx2.Request | None = None
        self._client = getattr(self.sdk, self.client_name)(
            api_key=api_key(settings),
            base_url=base_url,
            default_headers=headers(settings),
            max_retries=0,
            timeout=None,
            http_client=self._http,
        )

    @abstractmethod
    def body(self, request: Request) -> dict[str, Any]: ...

    @abstractmethod
    def reply(self, answer: dict[str, Any]) -> Reply: ...

    async def complete(self, request: Request) -> Reply:
        wanted = {name: value for name, value in self.body(request).items() if value is not None}
        wanted.update(self.settings.extra_body)
        while True:
            body = self._as_accepted(wanted)
            try:
                return self._read(await self._post(body))
            except PromptRejected as error:
                return Reply("", "rejected", reasoning=str(error))
            except BadRequest as error:
                self._adjust(wanted, body, str(error))

    async def close(self) -> None:
        await self._client.close()

    def _as_accepted(self, wanted: dict[str, Any]) -> dict[str, Any]:
        body = {new: value for name, value in wanted.items() if (new := self._adjusted.get(name, name))}
        if "logprobs" in wanted and "logprobs" not in body:
            body.pop("top_logprobs", None)
        return body

    async def _remember(self, request: httpx2.Request) -> None:
        self._first = self._first or request

    async def _send(self, body: dict[str, Any]) -> httpx2.Response:
        import httpx2

        if first := self._first:
            kept = [(name, value) for name, value in first.headers.raw if name.lower() != b"content-length"]
            content = json.dumps(body, separators=(",", ":")).encode()
            request = httpx2.Request("POST", first.url, headers=kept, content=content, extensions=first.extensions)
            return await self._http.send(request)
        try:
            return cast(httpx2.Response, await self._client.post(self.path, body=body, cast_to=httpx2.Response))
        except self.sdk.APIStatusError as error:
            return cast(httpx2.Response, error.response)

    async def _post(self, body: dict[str, Any]) -> bytes:
        try:
            response = await self._send(body)
        except Exception as error:  # noqa: BLE001 - a body that breaks off raises whatever the transport raises
            cause = one_line(without_keys(str(error.__cause__ or error), self.settings), 120)
            raise Unreachable(f"the connection to {self._client.base_url} failed: {cause}") from None
        if not response.is_success:
            raise classify(
                response.status_code, response.headers, response.text, self.settings, key_name(self.settings)
            )
        return response.content

    def _read(self, answer: bytes) -> Reply:
        try:
            return self.reply(json.loads(answer))
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            said = one_line(without_keys(answer.decode(errors="replace"), self.settings), 200)
            raise Transient(f"the server sent something that is not a reply: {said}") from None

    def _adjust(self, wanted: dict[str, Any], sent: dict[str, Any], complaint: str) -> None:
        """Renames or drops the parameter that the server names first, once. A value out of range is an error."""
        if self._as_accepted(wanted) != sent:
            return  # another call has learnt something meanwhile
        named = {
            name: found.start()
            for name in wanted
            if name not in _ESSENTIAL and (found := re.search(rf"\b{re.escape(name)}\b", complaint))
        }
        for name in sorted(named, key=named.__getitem__):
            if name in self._adjusted or (_OUT_OF_RANGE.search(complaint) and "logprobs" not in name):
                continue
            other = _RENAMED.get(name) if self.settings.provider == "openai" else None
            self._adjusted[name] = other
            change = f"sent as {other}" if other else "left out"
            self._notify(f"The server for {self.settings.model} refuses {name}, so it is {change}: {complaint}")
            return
        raise WorkbenchError(
            f"The server for {self.settings.model} refuses the request: {complaint}",
            "Check the model's name and settings.",
        )
