"""One turn of a conversation, with its typed parts: text, images, tool calls and tool results."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

_ARGUMENTS = "arguments", "args", "kwargs", "input", "parameters"
SIGNATURE = "extra_content"  # the field of a tool call in which its signature is sent
_MAY_HOLD_SIGNATURE = SIGNATURE, "google", "provider_specific_fields", "function"


class Image(NamedTuple):
    url: str  # a `data:` URL, a web address that only the model's server fetches, or the name of a file that is missing
    at: int = 0  # how many characters of the turn's text come before it

    @classmethod
    def of(cls, media_type: str, base64: str) -> Image:
        return cls(f"data:{media_type};base64,{base64}")

    @property
    def inline(self) -> tuple[str, str] | None:
        """Its media type and its bytes in base64, if it holds them."""
        head, _, data = self.url.partition(";base64,")
        return (head.removeprefix("data:"), data) if head.startswith("data:") and data else None

    @property
    def can_be_sent(self) -> bool:
        return self.url.startswith(("data:", "http://", "https://"))

    @property
    def key(self) -> str:
        """A hash of its bytes, or of its address."""
        return hashlib.sha256((self.inline or ("", self.url))[1].encode(errors="replace")).hexdigest()[:16]

    def __str__(self) -> str:
        if inline := self.inline:
            return f"[{inline[0]}, {len(inline[1]) * 3 // 4:,} bytes, {self.key[:8]}]"
        return f"[image at {self.url[:200]}]"


class ToolCall(NamedTuple):
    id: str
    name: str
    arguments: str  # JSON, as the model wrote it
    signature: str = ""  # Gemini's proof of the thought behind the call, which it demands back

    @classmethod
    def load(cls, logged: Mapping[str, Any]) -> ToolCall:
        """The call that any of the usual APIs logged."""
        function = logged.get("function")
        inner = function if isinstance(function, Mapping) else logged
        given: Any = next((inner[name] for name in _ARGUMENTS if name in inner), {})
        arguments = given if isinstance(given, str) else json.dumps(given or {}, ensure_ascii=False, default=str)
        name = str(inner.get("name") or function or "")
        return cls(str(logged.get("call_id") or logged.get("id") or ""), name, arguments, _signature(logged))

    @classmethod
    def load_all(cls, logged: Any) -> tuple[ToolCall, ...]:
        """The calls in a logged list of them, or in a lone one."""
        listed = logged if isinstance(logged, list) else [logged]
        return tuple(cls.load(each) for each in listed if isinstance(each, Mapping))

    def dump(self) -> dict[str, Any]:
        call = {"id": self.id, "type": "function", "function": {"name": self.name, "arguments": self.arguments}}
        return call | ({SIGNATURE: {"google": {"thought_signature": self.signature}}} if self.signature else {})

    @property
    def named(self) -> dict[str, Any]:
        with contextlib.suppress(ValueError, RecursionError):
            return found if isinstance(found := json.loads(self.arguments), dict) else {}
        return {}


def _signature(logged: Mapping[str, Any]) -> str:
    """It lies in the call itself, or wherever Gemini's compatible API or a proxy nests it."""
    own = logged.get("thought_signature") or logged.get("thoughtSignature")
    nested = (each for name in _MAY_HOLD_SIGNATURE if isinstance(each := logged.get(name), Mapping))
    return own if isinstance(own, str) else next(filter(None, map(_signature, nested)), "")


class ToolResult(NamedTuple):
    id: str | None  # of the call that it answers
    text: str


Part = str | Image | ToolCall | ToolResult


@dataclass(frozen=True)
class Message:
    role: str
    text: str  # for a turn that only calls tools, the calls spelled out, which case ids and plain templates go by
    calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None  # of the call that this turn answers, if its role is `tool`
    results: tuple[ToolResult, ...] = ()  # those that a user's turn holds, as in Anthropic's protocol
    images: tuple[Image, ...] = ()

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Message:
        return cls(
            stored["role"],
            stored["content"],
            ToolCall.load_all(stored.get("tool_calls")),
            stored.get("tool_call_id"),
            tuple(ToolResult(**each) for each in stored.get("results") or ()),
            tuple(Image(**each) for each in stored.get("images") or ()),
        )

    def dump(self) -> dict[str, Any]:
        parts = {
            "tool_calls": [each.dump() for each in self.calls],
            "tool_call_id": self.tool_call_id,
            "results": [each._asdict() for each in self.results],
            "images": [each._asdict() for each in self.images],
        }
        return {"role": self.role, "content": self.text} | {name: value for name, value in parts.items() if value}

    @property
    def said(self) -> str:
        """Its text, unless that only spells out its calls."""
        with contextlib.suppress(ValueError, RecursionError):
            if self.calls and _unsigned(ToolCall.load_all(json.loads(self.text))) == _unsigned(self.calls):
                return ""
        return self.text

    @property
    def content(self) -> Iterator[str | Image]:
        """What it says and shows, in order."""
        text, start = self.said, 0
        for image in self.images:
            if before := text[start : image.at]:
                yield before
            yield image
            start = max(start, image.at)
        if rest := text[start:]:
            yield rest


def _unsigned(calls: Iterable[ToolCall]) -> tuple[ToolCall, ...]:
    return tuple(each._replace(signature="") for each in calls)


def as_chat(messages: Iterable[Message], system: str | None = None) -> list[dict[str, str]]:
    """The roles and texts alone, in OpenAI's shape."""
    turns = [{"role": each.role, "content": each.text} for each in messages]
    return [{"role": "system", "content": system}, *turns] if system else turns


def images_in(messages: Iterable[Message]) -> list[Image]:
    return [image for each in messages for image in each.images]


def image_keys(messages: Iterable[Message]) -> list[list[str]]:
    """What the images add to a hash of these messages, which is nothing if there are none."""
    keys = [image.key for image in images_in(messages)]
    return [keys] if keys else []
