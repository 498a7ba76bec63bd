"""Whether replay and diff tell repairs, regressions and noise apart, and how their time grows.

python -m tests.benchmarks.diffs --data PLANTED_FOLDER patched|noise|scale
"""

import argparse
import json
import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import combinations
from pathlib import Path

from tests.benchmarks.harness import planted_server, planted_world, print_table, workbench, workbench_json


def target(address, model):
    return "--model", f"openai/{model}", "--base-url", f"{address}/v1"


def checked(a, b):
    done = workbench("diff", a, b, "--check", "--json", ok=(0, 1))
    return done.returncode, json.loads(done.stdout)


def overlap(world, mode, weakness):
    from world import evaluate

    if mode["family"] != weakness.family or not mode["rule"]:
        return 0
    rng, family = random.Random(0), world.families[weakness.family]
    points = [family.draw(rng) for _ in range(10_000)]
    held = [(evaluate(mode["rule"], point), evaluate(weakness.rule, point)) for point in points]
    return sum(map(all, held)) / sum(map(any, held))


def for_each_seed(work, args, scratch):
    with ProcessPoolExecutor(args.jobs) as pool:
        return list(pool.map(partial(work, args, scratch), range(args.seeds[0], args.seeds[1] + 1)))


def patched_once(args, scratch, seed):
    old, new = scratch / f"planted-mcts-4000-{seed}.db", scratch / f"patched-{seed}.db"
    with planted_server(args.data, seed) as address:
        if not old.exists():
            families = args.data / "families.toml"
            workbench("probe", old, *target(address, "planted"), "--family", families, "--budget", 4000)
        if not new.exists():
            workbench("replay", old, new, *target(address, "patched"))
    (alarm, diff), world = checked(old, new), planted_world(args.data, seed)
    repaired, planted_anew = world.models["planted"][:4], world.models["patched"][-1]
    fixed = {True: [], False: []}
    for mode in (mode for mode in diff["modes"] if mode["ids"][0]):
        fixed[any(overlap(world, mode, each) >= 0.5 for each in repaired)].append(mode["change"] == "fixed")
    found = any(mode["change"] == "new" and overlap(world, mode, planted_anew) >= 0.5 for mode in diff["modes"])
    counts = (count for side in (True, False) for count in (sum(fixed[side]), len(fixed[side])))
    calls = workbench_json("status", new)["usage"]["target"]["calls"]
    row = (*counts, found and alarm == 1, diff["fixed"] > diff["regressed"], calls)
    print(seed, row, file=sys.stderr)
    return row


def patched(args, scratch):
    rows = for_each_seed(patched_once, args, scratch)
    total = [sum(column) for column in zip(*rows, strict=True)]
    header = ("Repaired modes `fixed`", "Others `fixed`", "`new` and exit 1", "Total improved", "Mean calls")
    shares = (f"{total[0]} of {total[1]}", f"{total[2]} of {total[3]}", *(f"{n} of {len(rows)}" for n in total[4:6]))
    print_table(header, [(*shares, total[6] // len(rows))])


def noise_once(args, scratch, seed):
    """A probe against three replays, one replay against another, and each pair of four baselines."""
    probe, *others = (scratch / f"noisy-{seed}-{name}.db" for name in range(8))
    replays, baselines = others[:3], others[3:]
    with planted_server(args.data, seed, "--noisy") as address:
        flags = (*target(address, "planted"), "--family", args.data / "families.toml")
        workbench("probe", probe, *flags, "--budget", args.budget)
        for each in replays:
            workbench("replay", probe, each, *flags[:4])
        for each in baselines:
            workbench("baseline", each, *flags, "--limit", 500)
    pairs = {
        "A probe and its replay": [(probe, each) for each in replays],
        "Two replays": [replays[:2]],
        "Two baselines": combinations(baselines, 2),
    }
    found = {name: [checked(*pair)[1]["regressions"] for pair in listed] for name, listed in pairs.items()}
    print(seed, found, file=sys.stderr)
    return found


def noise(args, scratch):
    runs = for_each_seed(noise_once, args, scratch)
    alarms = {name: [bool(each) for run in runs for each in run[name]] for name in runs[0]}
    print_table(("Pair", "False alarms"), [(name, f"{sum(found)} of {len(found)}") for name, found in alarms.items()])


def scale(_, scratch):
    rows = []
    for size in (10_000, 100_000):
        for name in "ab":
            rng, data = random.Random(name), scratch / f"{size}.jsonl"
            with data.open("w") as lines:
                for n in range(size):
                    said = n + 1 + (rng.random() < (0.5 if name == "b" and n % 20 == 3 else 0.2))
                    row = {"prompt": f"What is {n} + 1?", "reference": n + 1, "response": str(said), "kind": n % 20}
                    lines.write(json.dumps(row) + "\n")
            workbench("import", scratch / f"{name}{size}.db", data)
        started = time.perf_counter()
        _, diff = checked(scratch / f"a{size}.db", scratch / f"b{size}.db")
        rows.append((f"{size:,}", f"{time.perf_counter() - started:.1f}", [mode["rule"] for mode in diff["modes"]]))
    print_table(("Cases in each session", "Seconds", "Modes found"), rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["patched", "noise", "scale"])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=[1, 10], metavar=("FIRST", "LAST"))
    parser.add_argument("--budget", type=int, default=1000, help="of the noisy probes")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the sessions, and to look for them")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"patched": patched, "noise": noise, "scale": scale}[args.what](args, args.keep or Path(scratch))


if __name__ == "__main__":
    main()
