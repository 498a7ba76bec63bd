"""A codec for each protocol. It reads the protocol's content blocks as typed parts, and writes a request's turns."""

from collections.abc import Mapping
from typing import Any

from workbench.core.codecs import anthropic, gemini, openai, responses
from workbench.core.messages import Part
from workbench.core.records import as_text


def parts(content: Any) -> list[Part]:
    """The parts of a message's content, in any protocol. Content that is no list of blocks is one text."""
    if not (isinstance(content, list) and all(map(_is_block, content))):
        return [] if content is None else [as_text(content)]
    return [part for block in content if (part := _part(block))]


def text_of(content: Any) -> str:
    return "".join(part for part in parts(content) if isinstance(part, str))


def _is_block(value: Any) -> bool:
    return isinstance(value, Mapping) and bool({"type", "text", *gemini.IMAGE_KEYS} & value.keys())


def _part(block: Mapping[str, Any]) -> Part | None:
    read = (codec.part(block) for codec in (openai, responses, anthropic, gemini))
    return next(filter(None, read), None) or str(block.get("text") or "")
