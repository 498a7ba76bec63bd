"""Gemini's parts. They are only read, since its servers also speak OpenAI's protocol."""

from collections.abc import Mapping
from typing import Any

from workbench.core.messages import Image, Part

IMAGE_KEYS = "inline_data", "inlineData"


def part(block: Mapping[str, Any]) -> Part | None:
    match block:
        case {"inline_data": {"mime_type": str(kind), "data": str(data)}} | {
            "inlineData": {"mimeType": str(kind), "data": str(data)}
        } if kind.startswith("image/"):
            return Image.of(kind, data)
    return None
