"""How much faster the local engine is than plain `generate`.

Needs: SmolLM2-360M-Instruct

Both answer the same questions in the same precision, and their replies are compared.
"""

from __future__ import annotations

import asyncio
import random
import time

import torch

from tests.benchmarks.harness import options
from workbench.core.asking import Request, each
from workbench.core.messages import Message
from workbench.core.settings import ModelSettings
from workbench.models.local.model import Loaded, LocalModel, load, prompt_ids

SYSTEM = "Answer briefly."
MAX_TOKENS = 48
IN_FLIGHT = 32
TEMPLATES = (
    ("What is {} - {}?", 10, 99),
    ("What is {} + {}?", 100, 9999),
    ("What is {} * {}?", 10, 99),
    ("Which is larger, {} or {}?", 100, 999),
)


def questions(count: int, seed: int) -> list[Request]:
    draw = random.Random(seed).randint
    chosen = (TEMPLATES[index % len(TEMPLATES)] for index in range(count))
    texts = [template.format(draw(low, high), draw(low, high)) for template, low, high in chosen]
    return [Request((Message("user", text),)) for text in texts]


def plain(loaded: Loaded, requests: list[Request], size: int) -> tuple[list[str], float]:
    started = time.perf_counter()
    texts = []
    for first in range(0, len(requests), size):
        prompts = [prompt_ids(loaded, SYSTEM, request.messages) for request in requests[first : first + size]]
        batch = loaded.tokenizer.pad({"input_ids": prompts}, padding_side="left", return_tensors="pt").to(loaded.device)
        output = loaded.model.generate(**batch, max_new_tokens=MAX_TOKENS, do_sample=False)
        texts += [loaded.decode(ids) for ids in output[:, batch["input_ids"].shape[1] :].tolist()]
    return texts, len(requests) / (time.perf_counter() - started)


async def continuous(name: str, requests: list[Request]) -> tuple[list[str], float]:
    model = LocalModel(ModelSettings(f"local/{name}", system=SYSTEM, max_tokens=MAX_TOKENS))
    await model.complete(questions(1, seed=1)[0])
    started = time.perf_counter()
    replies = await each(requests, model.complete, IN_FLIGHT)
    rate = len(requests) / (time.perf_counter() - started)
    await model.close()
    return [reply.text for reply in replies], rate


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct", help="a chat model")
    parser.add_argument("--cases", type=int, default=256, help="how many questions the engine answers")
    parser.add_argument("--compared", type=int, default=64, help="how many of them each batch size answers")
    parser.add_argument("--sizes", type=int, nargs="+", default=[16, 32, 64], help="batch sizes for generate")
    args = parser.parse_args()

    requests = questions(args.cases, seed=0)
    texts, rate = asyncio.run(continuous(args.model, requests))
    loaded = load(args.model)
    print(f"{args.model}, {loaded.model.dtype}, {loaded.device}, {torch.get_num_threads()} threads\n")
    print("| Method | Cases | Cases a second | The engine is faster by | Same reply as the engine |")
    print("|---|---|---|---|---|")
    print(f"| Engine, {IN_FLIGHT} in flight | {len(texts)} | {rate:.1f} | | |", flush=True)
    for turn, size in enumerate(args.sizes):
        # Each batch size takes other questions, so that more of the engine's replies are checked.
        chosen = [(turn * args.compared + index) % len(requests) for index in range(args.compared)]
        theirs, their_rate = plain(loaded, [requests[index] for index in chosen], size)
        same = sum(texts[index] == text for index, text in zip(chosen, theirs, strict=True))
        print(
            f"| `generate`, batches of {size} | {len(chosen)} | {their_rate:.1f} | {rate / their_rate:.1f}x "
            f"| {same} of {len(chosen)} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
