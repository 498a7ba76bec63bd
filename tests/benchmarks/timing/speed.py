"""What the tool itself costs in time, CPU and memory.

baseline   a baseline against the stand-in, beside a bare SDK script that stores nothing
first      the time until a probe's first call, beside that of importing the SDK
busy       the share of a probe's time in which a slow server has all its lanes full
scale      the CPU and memory of long probes
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from statistics import median

from tests.benchmarks.harness import compile_package, existing, print_table, stand_in_options

BARE = """
import asyncio, json, sys
from openai import AsyncOpenAI

async def main():
    client, lanes = AsyncOpenAI(base_url=sys.argv[1], api_key="none"), asyncio.Semaphore(64)

    async def ask(row):
        async with lanes:
            await client.chat.completions.create(model="planted", messages=[{"role": "user", "content": row["prompt"]}])

    await asyncio.gather(*(ask(json.loads(line)) for line in open(sys.argv[2])))

asyncio.run(main())
"""
LM_EVAL_TASK = """
task: planted
dataset_path: json
dataset_kwargs: {data_files: {test: DATA}}
test_split: test
output_type: generate_until
doc_to_text: "{{prompt}}"
doc_to_target: "{{reference}}"
generation_kwargs: {until: []}
metric_list: [{metric: exact_match}]
"""
INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import match

@task
def planted():
    return Task(json_dataset("DATA", FieldSpec(input="prompt", target="reference")), scorer=match(numeric=True))
"""
numbers = count()


def timed(command, folder):
    """Gives a command's wall seconds, CPU seconds and peak megabytes, with the processes that it waited for."""
    offline = {
        "HF_HUB_OFFLINE": "1",
        "HF_DATASETS_CACHE": str(folder),
        "OPENAI_API_KEY": "none",
        "LOCAL_API_KEY": "none",
    }
    with tempfile.TemporaryFile() as said:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=said, stderr=said, cwd=folder, env=os.environ | offline
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        said.seek(0)
        assert not status, said.read()[-3000:].decode()
    return wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def ours(command, server, *flags):
    """Gives a workbench command line that makes a new session."""
    target = (*server.flags(), "--concurrency", 64)
    return [sys.executable, "-m", "workbench", command, f"{next(numbers)}.db", *target, *flags]


def distinct_cases(world, size):
    """Gives this many prompts of the stand-in's families, each with its reference."""
    families, rng, rows = list(world.families.values()), random.Random(0), {}
    while len(rows) < size:
        family = rng.choice(families)
        point = family.draw(rng)
        rows[family.prompt.format(**point)] = str(point["answer"])
    return rows


def data_file(args, folder, size):
    """Writes this many cases, and gives the path."""
    rows, path = distinct_cases(args.stand_in.world(1), size), folder / f"{size}.jsonl"
    path.write_text("".join(json.dumps({"prompt": p, "reference": r}) + "\n" for p, r in rows.items()))
    return path


def peers(venv, address, data, folder):
    """Writes the other tools' task files, and gives their command lines."""
    (folder / "planted.yaml").write_text(LM_EVAL_TASK.replace("DATA", str(data)))
    (folder / "planted_task.py").write_text(INSPECT_TASK.replace("DATA", str(data)))
    model = f"model=planted,base_url={address}/v1/chat/completions,num_concurrent=64"
    lm_eval = (
        f"--model local-chat-completions --model_args {model} --tasks planted --include_path . --apply_chat_template"
    )
    inspect = (
        f"eval planted_task.py --model openai-api/local/planted --model-base-url {address}/v1 --max-connections 64"
    )
    return {
        "lm-eval": [venv / "bin/lm_eval", *lm_eval.split(), "--log_samples", "--output_path", "out"],
        "Inspect": [venv / "bin/inspect", *inspect.split(), "--display", "none"],
    }


def baseline(args, folder):
    small, large = (data_file(args, folder, size) for size in (2_000, 10_000))
    with args.stand_in.serve(1, "--latency", 0.05) as server:
        makers = {
            "workbench": lambda data: ours("baseline", server, "--data", data),
            "A bare AsyncOpenAI script": lambda data: [sys.executable, "-c", BARE, f"{server.address}/v1", data],
        }
        rounds = [{name: timed(make(small), folder) for name, make in makers.items()} for _ in range(args.rounds)]
        rows = []
        for name, make in makers.items():
            wall, cpu, memory = map(median, zip(*(each[name] for each in rounds), strict=True))
            rows.append((name, f"{wall:.2f}", f"{(timed(make(large), folder)[1] - cpu) / 8:.2f}", f"{memory:.0f}"))
        for name, command in peers(args.peers, server.address, small, folder).items() if args.peers else ():
            before = server.stats()["calls"]
            wall, _, memory = timed(command, folder)
            assert server.stats()["calls"] - before == 2_000
            rows.append((name, f"{wall:.1f}", "not measured", f"{memory:.0f}"))
    print_table(("2,000 cases", "Seconds", "CPU for each further case, ms", "MB"), rows)


def probe(args, folder, budget, latency):
    """Gives a probe's timing, and the server's counts."""
    with args.stand_in.serve(1, "--latency", latency) as server:
        flags = ("--family", args.stand_in.families, "--budget", budget)
        return timed(ours("probe", server, *flags), folder), server.stats()


def first(args, folder):
    def until_the_first_call():
        with args.stand_in.serve(1, "--latency", 0.5) as server:
            command = ours("probe", server, "--family", args.stand_in.families, "--budget", 4_000)
            started = time.perf_counter()
            with subprocess.Popen(list(map(str, command)), cwd=folder, stderr=subprocess.DEVNULL) as running:
                while not server.stats()["calls"] and running.poll() is None:
                    time.sleep(0.02)
                running.kill()
            return time.perf_counter() - started

    sdk = [sys.executable, "-c", "import openai"]
    rounds = [(until_the_first_call(), timed(sdk, folder)[0]) for _ in range(args.rounds)]
    probing, importing = map(median, zip(*rounds, strict=True))
    row = f"{probing:.2f} s", f"{importing:.2f} s", f"{probing / importing:.1f}"
    print_table(("A probe's first call", "import openai", "Times"), [row])


def busy(args, folder):
    rows = []
    for budget in args.budgets or (4_000, 10_000):
        (wall, _, _), server = probe(args, folder, budget, 0.5)
        work = server["calls"] * 0.5 / 64
        rows.append((f"{budget:,}", f"{work / (server['seconds'] + 0.5):.1%}", f"{work / wall:.1%}"))
    print_table(("Budget", "Busy, from the first call to the last", "Over the whole command"), rows)


def scale(args, folder):
    rows = []
    for budget in args.budgets or (10_000, 100_000):
        (_, cpu, memory), server = probe(args, folder, budget, 0)
        rows.append((f"{server['calls']:,}", f"{cpu / server['calls'] * 1000:.1f}", f"{memory:.0f}"))
    print_table(("Calls", "CPU for each, ms", "MB"), rows)


def main():
    parser = stand_in_options(__doc__)
    parser.add_argument("what", nargs="?", choices=["baseline", "first", "busy", "scale"], default="baseline")
    parser.add_argument("--rounds", type=int, default=3, help="the alternating runs behind each median")
    parser.add_argument("--peers", type=existing, help="a virtual environment with lm-eval[api], inspect-ai and openai")
    parser.add_argument("--budgets", type=int, nargs="+", help="of the probes in `busy` and `scale`")
    args = parser.parse_args()
    compile_package()
    with tempfile.TemporaryDirectory() as scratch:
        {"baseline": baseline, "first": first, "busy": busy, "scale": scale}[args.what](args, Path(scratch))


if __name__ == "__main__":
    main()
