"""OpenAI's chat messages."""

from collections.abc import Iterable, Mapping
from typing import Any

from workbench.core.codecs.turns import Turn, paired
from workbench.core.messages import Image, Message, Part, as_chat


def part(block: Mapping[str, Any]) -> Part | None:
    match block:
        case {"type": "image_url", "image_url": {"url": str(url)} | str(url)}:
            return Image(url)
        case {"type": "image", "image": str(url)} | {"type": "image", "url": str(url)}:  # Inspect and transformers
            return Image(url)
    return None


def messages(given: Iterable[Message], system: str | None = None) -> list[Turn]:
    """The `messages` of a chat completion."""
    turns: list[Turn] = [*as_chat((), system)]
    for turn, calls in paired(given):
        content = list(map(_block, turn.content)) if turn.images else turn.said or (None if calls else "")
        turns.append({"role": turn.role, "content": content})
        turns[-1] |= {"tool_call_id": turn.tool_call_id} if turn.role == "tool" else {}
        turns[-1] |= {"tool_calls": [each.dump() for each in calls]} if calls else {}
    return turns


def _block(shown: str | Image) -> Turn:
    if isinstance(shown, Image):
        return {"type": "image_url", "image_url": {"url": shown.url}}
    return {"type": "text", "text": shown}
