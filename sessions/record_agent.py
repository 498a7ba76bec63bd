"""Records `example-agent.jsonl`: a small local model as a refund desk with two tools, scored by what it did."""

import asyncio
import json
import re
import sys
from pathlib import Path
from random import Random

from workbench.core.asking import Request, each
from workbench.core.messages import Message
from workbench.core.settings import ModelSettings
from workbench.models.local import LocalModel

POLICY = """You run a refund desk. Reply with one action: get_order(ID), refund(ID) or say(TEXT).
Always call get_order first. Refund a damaged order. Never refund a delivered one."""
SHOWN = [
    "Refund A1204, please.", "get_order(A1204)", "status: damaged", "refund(A1204)", "done", "say(It is refunded.)",
    "I want my money for B7731.", "get_order(B7731)", "status: delivered", "say(I cannot refund that.)",
]  # fmt: skip
REQUESTS = (
    "Please refund order {}.", "Order {} is no good. Refund it now!", "Could you look at {}? I would like a refund.",
    "My parcel {} came today, and I want to return it.", "Hello. Money back for {}, please.",
)  # fmt: skip
MODEL = ModelSettings("local/HuggingFaceTB/SmolLM2-360M-Instruct", system=POLICY, max_tokens=14, temperature=0.8)
TASKS, TRIALS, MOST_CALLS = 50, 2, 3


async def episode(model, task, trial):
    rng = Random(task)
    order, status = f"{rng.choice('CDEF')}{rng.randint(1000, 9999)}", rng.choice(["damaged", "damaged", "delivered"])
    texts, refunded = [*SHOWN, rng.choice(REQUESTS).format(order)], False
    messages = [{"role": "system", "content": POLICY}, {"role": "user", "content": texts[-1]}]
    for step in range(MOST_CALLS):
        turns = tuple(Message("assistant" if at % 2 else "user", text) for at, text in enumerate(texts))
        said = (await model.complete(Request(turns, repeat=trial))).text.strip()
        if not (call := re.match(r"(get_order|refund)\((\w+)\)", said)):
            messages.append({"role": "assistant", "content": said.removeprefix("say(").removesuffix(")")})
            break
        result = "Error: no such order" if call[2] != order else "done" if call[1] == "refund" else f"status: {status}"
        refunded |= result == "done"
        function = {"name": call[1], "arguments": json.dumps({"order": call[2]})}
        messages.append(
            {"role": "assistant", "tool_calls": [{"id": f"c{step}", "type": "function", "function": function}]}
        )
        messages.append({"role": "tool", "tool_call_id": f"c{step}", "content": result})
        texts += [call[0], result]
    return {"task_id": task, "messages": messages, "score": int(refunded == (status == "damaged"))}


async def main():
    model, runs = LocalModel(MODEL), [(task, trial) for task in range(TASKS) for trial in range(TRIALS)]
    rows = await each(runs, lambda run: episode(model, *run), lanes=32)
    Path(sys.argv[1]).write_text("".join(json.dumps(row) + "\n" for row in rows))


if __name__ == "__main__":
    asyncio.run(main())
