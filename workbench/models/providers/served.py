"""A model behind HTTP. It finds a form of the request that the server takes, or else whose fault the refusal is."""

import asyncio
import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from workbench.core.asking import Request
from workbench.core.errors import SettingRefused, WorkbenchError
from workbench.core.messages import SIGNATURE, Message, images_in
from workbench.core.providers import SERVED
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings
from workbench.models.providers.anthropic import MESSAGES
from workbench.models.providers.endpoint import Endpoint
from workbench.models.providers.faults import Refused, Transient, for_every_prompt
from workbench.models.providers.openai import CHAT
from workbench.models.providers.protocol import Body, Protocol
from workbench.models.providers.responses import RESPONSES

# How requests must differ for a server: a parameter's other name or None, the `api`, the default `limit`, or
# whether to `stream`.
Adjusted = dict[str, Any]
_CONTROL = Request((Message("user", "Reply with the word OK."),))
_CONTENT = "messages", "input", "system", "tools"
_RENAMED = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_UNKNOWN = re.compile(r"(?i)unsupported|not supported|unrecogni|unknown|unexpected|extra|not permitted|instead")
_WANTS_RESPONSES = re.compile(r"(?i)responses|not a chat|chat.?completion|reasoning.effort")
_WORDS = {
    "max_tokens": r"max_\w*tokens",
    "temperature": "temperature",
    "reasoning_effort": "reasoning|effort|output_config",
}
_TAKES_NO_IMAGES = re.compile(
    r"(?i)(?:not support|n't support|unsupported|not an?|no support)\b.{0,30}"
    r"(?:image(?:_url| input|s\b)|vision|multi-?modal)"
    r"|(?:image(?:_url| inputs?|s)|vision|multi-?modal).{0,20}(?:not|only) (?:supported|allowed|enabled)"
    r"|unknown variant .?image_url|at most 0 image"
)
_WANTS_SIGNATURES = re.compile(r"(?i)missing.{0,10}thought.?signature")
_ANY_SIGNATURE = "skip_thought_signature_validator"  # Gemini takes it for a call that it did not make
_LEAST_LIMIT = 1_024
_LONGEST_UNSTREAMED = (
    21_333  # tokens; a longer reply may take over ten minutes, in which a silent connection is dropped
)
_IDLE_TOO_LONG = 504, 524  # what a gateway answers then


def _is_streamed(body: Body, adjusted: Adjusted) -> bool:
    limits = [value for name, value in body.items() if re.fullmatch(_WORDS["max_tokens"], name) and type(value) is int]
    return bool(adjusted.get("stream", max(limits, default=0) > _LONGEST_UNSTREAMED))


def _signed(request: Request, stand_in: str) -> Request:
    """The request with a stand-in for each missing signature. With none, it has no signatures at all."""
    turns = (
        replace(
            turn, calls=tuple(each._replace(signature=stand_in and (each.signature or stand_in)) for each in turn.calls)
        )
        for turn in request.messages
    )
    return replace(request, messages=tuple(turns))


class ServedModel:
    def __init__(
        self, settings: ModelSettings, base_url: str | None, adjusted: Adjusted, notify: Callable[[str], None]
    ) -> None:
        self._settings = settings.usable()  # they may come from someone else's file
        self._endpoint, self._adjusted, self._notify = Endpoint(settings, base_url), adjusted, notify
        self._control: asyncio.Task[Refused | None] | None = None
        self._refusal: SettingRefused | None = None

    async def close(self) -> None:
        await self._endpoint.close()

    async def complete(self, request: Request) -> Reply:
        if self._refusal:
            raise self._refusal
        try:
            return await self._send_somehow(request, {})
        except Refused as refused:
            if images_in(request.messages) and _TAKES_NO_IMAGES.search(str(refused)):
                cause = f"{self._settings.model} takes no images: {refused}"
                raise SettingRefused(cause, "Ask a vision model, in a new session.") from None
            if general := refused if refused.status == 401 else await self._control_after_now():
                raise await self._blame(general) from None
            return Reply("", "rejected", reasoning=str(refused))

    def _protocol(self, adjusted: Adjusted) -> Protocol:
        if SERVED[self._settings.provider].sdk == "anthropic":
            return MESSAGES
        return RESPONSES if (self._settings.api or adjusted.get("api")) == RESPONSES.name else CHAT

    def _body(self, settings: ModelSettings, request: Request, adjusted: Adjusted) -> Body:
        request = replace(request, logprobs=False) if request.logprobs and "logprobs" in adjusted else request
        request = _signed(request, adjusted["signatures"]) if "signatures" in adjusted else request
        body = {
            name: each for name, each in self._protocol(adjusted).body(settings, request).items() if each is not None
        }
        body |= {"max_tokens": adjusted["limit"]} if "limit" in adjusted and not settings.max_tokens else {}
        named = ((adjusted.get(name, name) if name in _WORDS | _RENAMED else name, each) for name, each in body.items())
        return {name: each for name, each in named if name} | dict(settings.extra_body)

    async def _send(self, settings: ModelSettings, request: Request, adjusted: Adjusted) -> Reply:
        protocol, body = self._protocol(adjusted), self._body(settings, request, adjusted)
        streaming = protocol.streaming if _is_streamed(body, adjusted) else {}
        try:
            answer = await self._endpoint.post(protocol, streaming | body)
        except Transient as fault:
            if fault.status in _IDLE_TOO_LONG:
                self._adjusted.setdefault("stream", True)
            raise
        try:
            reply = protocol.reply(answer)
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            raise self._endpoint.no_reply(answer) from None
        return replace(reply, sent={"api": protocol.name} | {k: v for k, v in body.items() if k not in _CONTENT})

    async def _send_somehow(self, request: Request, changes: dict[str, tuple[Any, str]]) -> Reply:
        """Sends the request, in another form if the server asks for one. A form is kept only once it has worked."""
        adjusted = self._adjusted | {name: value for name, (value, _) in changes.items()}
        try:
            reply = await self._send(self._settings, request, adjusted)
        except Refused as refused:
            for name, value, words in self._other_forms(request, adjusted, str(refused)):
                try:
                    return await self._send_somehow(request, changes | {name: (value, f"{words}: {refused}")})
                except Refused as again:
                    refused = refused if again.status in (404, 405) else again
            raise refused from None
        for name, (value, words) in changes.items():
            if self._adjusted.get(name, "") != value and "context" not in words:
                self._adjusted[name] = value
                self._notify(f"The server for {self._settings.model} {words}")
        return reply

    def _other_forms(self, request: Request, adjusted: Adjusted, complaint: str) -> Iterator[tuple[str, Any, str]]:
        """The changes that may meet a complaint, none of which makes the model another target."""
        settings, body = self._settings, self._body(self._settings, request, adjusted)
        is_chat = self._protocol(adjusted) is CHAT
        if request.logprobs and "logprobs" not in adjusted and re.search(r"(?i)log.?prob", complaint):
            yield "logprobs", None, "refuses logprobs, so the signs that need them are left out"
        elif is_chat and _UNKNOWN.search(complaint) and not adjusted.keys() & _RENAMED:
            for name in (each for each in _RENAMED if each in body and each in complaint):
                yield name, _RENAMED[name], f"refuses {name}, so it is sent as {_RENAMED[name]}"
        if "stream" not in adjusted and re.search(r"(?i)\bstream", complaint):
            wanted = not _is_streamed(body, adjusted)
            yield "stream", wanted, "wants replies streamed" if wanted else "does not stream"
        if "signatures" not in adjusted and any(each.calls for each in request.messages):
            if _WANTS_SIGNATURES.search(complaint):
                yield "signatures", _ANY_SIGNATURE, "wants tool calls signed, so those that lack it get a stand-in"
            elif SIGNATURE in complaint:
                yield "signatures", "", "refuses the signatures of another model's tool calls, so they are left out"
        if is_chat and not settings.api and _WANTS_RESPONSES.search(complaint):
            yield "api", RESPONSES.name, "needs the Responses API"
        if self._protocol(adjusted) is MESSAGES and not settings.max_tokens and "max_tokens" in complaint:
            named = [int(each) for each in re.findall(r"\b\d{4,6}\b", complaint) if int(each) < body["max_tokens"]]
            if (limit := max(named, default=body["max_tokens"] // 2)) >= _LEAST_LIMIT:
                yield "limit", limit, f"allows a shorter reply, so the limit is {limit:,} tokens"
        if request.logprobs and "logprobs" not in adjusted and not re.search(r"(?i)log.?prob", complaint):
            yield "logprobs", None, "answers only without logprobs, so the signs that need them are left out"

    async def _control_after_now(self) -> Refused | None:
        """The refusal of a harmless prompt with the same settings, if that is refused too. Refusals share one call."""

        async def control() -> Refused | None:
            try:
                await self._send_somehow(_CONTROL, {})
            except Refused as refused:
                return refused
            return None

        if earlier := self._control:
            await asyncio.wait([earlier])
        if self._control is earlier or not self._control:
            self._control = asyncio.create_task(control())
        return await asyncio.shield(self._control)

    async def _blame(self, refused: Refused) -> WorkbenchError:
        """The error for a refusal that every prompt gets. It is a setting's if it names one, or goes with them."""
        if refused.quota:
            return refused.quota
        settings = self._settings
        given = {name: words for name, words in _WORDS.items() if getattr(settings, name) not in (None, "")}
        given |= {name: re.escape(name) for name in settings.extra_body}
        named = [name for name, words in given.items() if re.search(words, str(refused), re.IGNORECASE)]
        if given and not named and refused.status in (400, 422):
            bare = settings.updated({**dict.fromkeys(_WORDS), "extra_body": {}})
            with contextlib.suppress(Refused):
                await self._send(bare, _CONTROL, self._adjusted)
                named = list(given)
        if not named or refused.status == 401:
            return for_every_prompt(refused, settings, self._endpoint.advice)
        flag = named[0].replace("_", "-") if named[0] in _WORDS else "extra-body"
        self._refusal = SettingRefused(
            f"The server for {settings.model} refuses the request's {' or '.join(named)}: {refused}",
            f"Without it the model would be another target. Give another value, or `--unset {flag}`.",
        )
        return self._refusal
