"""Logs of a scripted agent."""

import json
from random import Random


def run(task, tools):
    messages = [{"role": "user", "content": f"Please cancel booking B-{task}000."}]
    for at, tool in enumerate(tools):
        function = {"name": tool, "arguments": json.dumps({"code": f"B-{task}000"})}
        messages.append({"role": "assistant", "tool_calls": [{"id": f"c{at}", "function": function}]})
        messages.append({"role": "tool", "tool_call_id": f"c{at}", "content": f"done {tool}"})
    return [*messages, {"role": "assistant", "content": "It is cancelled."}]


def careless(share, tasks=120, seed=0):
    """In this share of its runs the agent cancels before it looks the booking up, which mostly fails."""
    rng = Random(seed)
    for task in range(tasks):
        for _ in range(4):
            is_careless = rng.random() < share
            tools = ["get_user", *["get_booking", "cancel"][:: -1 if is_careless else 1], *["help"] * rng.randint(0, 2)]
            yield {
                "task_id": task,
                "messages": run(task, tools),
                "score": int(rng.random() > (0.9 if is_careless else 0.1)),
            }


def wandering(tasks=200):
    """Only the length of a run decides how often it fails."""
    rng = Random(0)
    for task in range(tasks):
        for _ in range(4):
            tools = rng.choices("abcdefghijkl", k=rng.randint(2, 20))
            yield {"task_id": task, "messages": run(task, tools), "score": int(rng.random() > len(tools) / 22)}
