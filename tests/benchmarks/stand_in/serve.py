"""Serves the models `planted`, `patched` and `flat` on loopback, in the OpenAI chat protocol, and prints the address.

    python tests/benchmarks/stand_in/serve.py --seed 1 --port 8901 &
    workbench probe s.db --model openai/planted --base-url http://127.0.0.1:8901/v1 \\
        --family tests/benchmarks/stand_in/families.toml --budget 4000

GET /stats gives the calls answered, how many were distinct, and the seconds from the first to the last.
"""

import argparse
import asyncio
import math
import socket
import time

from aiohttp import web
from world import FAMILIES, World


def logprobs(text, confidence):
    """Gives the whole reply as one token, with one rival."""
    top = [{"token": text, "logprob": math.log(confidence)}, {"token": "?", "logprob": math.log(1 - confidence)}]
    return {"content": [{**top[0], "top_logprobs": top}]}


def completion(prompt, answer, with_logprobs):
    """Gives the body of the response that carries an answer."""
    text = f"That comes to {answer.value}." if answer else "I cannot answer that."
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    if answer and with_logprobs:
        choice["logprobs"] = logprobs(text, answer.confidence)
    read, written = len(prompt.split()), len(text.split())
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {"id": "stand-in", "object": "chat.completion", "created": 0, "choices": [choice], "usage": usage}


def application(world, latency, noisy):
    """Gives the web application that answers for a world and counts its calls."""
    arrivals, distinct = [], set()

    async def chat(request):
        body = await request.json()
        model, prompt = body["model"], body["messages"][-1]["content"]
        if model not in world.models:
            return web.json_response({"error": {"message": f"There is no model named {model}."}}, status=404)
        arrivals.append(time.perf_counter())
        distinct.add((model, prompt))
        answer = world.answer(model, prompt, attempt=len(arrivals) if noisy else 0)
        await asyncio.sleep(latency)
        return web.json_response(completion(prompt, answer, body.get("logprobs")) | {"model": model})

    async def stats(_):
        seconds = arrivals[-1] - arrivals[0] if arrivals else 0.0
        return web.json_response({"calls": len(arrivals), "distinct": len(distinct), "seconds": seconds})

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", chat), web.get("/stats", stats)])
    return app


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1, help="decides the weaknesses")
    parser.add_argument("--port", type=int, default=0, help="by default, any that is free")
    parser.add_argument("--latency", type=float, default=0.0, help="the seconds that each call takes")
    parser.add_argument("--rates", type=float, nargs=2, help="how often it fails inside a weakness, and outside")
    parser.add_argument("--noisy", action="store_true", help="a prompt that is asked again may get another answer")
    args = parser.parse_args()
    app = application(World(FAMILIES, args.seed, args.rates), args.latency, args.noisy)
    listener = socket.create_server(("127.0.0.1", args.port))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    web.run_app(app, sock=listener, print=None, access_log=None)


if __name__ == "__main__":
    main()
