"""Agents that act in plain text, as in ReAct: a turn ends in `Action: tool[input]`, and the next is its observation."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from workbench.logs.episodes.transcript import Transcript

_OBSERVATION = re.compile(r"\s*Observation(?: \d+)?:\s*", re.IGNORECASE)
_ACTION = re.compile(r"(?:^|\n)Action(?: \d+)?: *([\w.-]+)(?:\s*Action Input: *|[ \[(]*)(.*?)[\])]?\s*\Z", re.DOTALL)
_ENDS = "finish", "final", "answer", "submit"


def is_used(messages: Sequence[Mapping[str, Any]]) -> bool:
    later = [str(each.get("content"))[:40] for each in messages if each.get("role") == "user"][1:]
    return bool(later) and all(map(_OBSERVATION.match, later))


def add(transcript: Transcript, messages: Sequence[Mapping[str, Any]]) -> None:
    """Adds the steps up to the agent's answer. What is observed after that is the grader speaking."""
    for message in messages:
        role, text = message.get("role"), transcript.text_of(message.get("content"))
        if role == "user" and (observed := _OBSERVATION.match(text)):
            transcript.result(None, text[observed.end() :])
        elif role != "assistant" or not (action := _ACTION.search(text[-5_000:])):
            transcript.say(role, text)
        elif action[1].lower() in _ENDS:
            transcript.say(role, text)
            return
        else:
            transcript.say(role, text.removesuffix(action[0]))
            transcript.call(None, action[1], {"input": action[2]})
