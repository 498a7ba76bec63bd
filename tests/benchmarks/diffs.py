"""Whether replay and diff tell repairs, regressions and noise apart, and how long a diff takes.

patched   probes the stand-in, and replays the session on a model with four weaknesses gone and one new
noise     gates pairs of runs of one model whose errors are drawn afresh on every call
scale     times the diff of two large imported sessions
"""

import json
import random
import sys
import tempfile
import time
from functools import partial
from itertools import combinations
from pathlib import Path

from tests.benchmarks.harness import existing, for_each_seed, print_table, stand_in_options, workbench, workbench_json


def checked(a, b):
    """Gives the exit status and the JSON of `diff --check`."""
    done = workbench("diff", a, b, "--check", "--json", ok=(0, 1))
    return done.returncode, json.loads(done.stdout)


def matches(stand_in, world, mode, weakness):
    """Says whether a mode overlaps a weakness by half or more."""
    if mode["family"] != weakness.family or not mode["rule"]:
        return False
    rng, family = random.Random(0), world.families[weakness.family]
    points = [family.draw(rng) for _ in range(10_000)]
    inside = [(stand_in.holds(mode["rule"], point), stand_in.holds(weakness.rule, point)) for point in points]
    return sum(map(all, inside)) / sum(map(any, inside)) >= 0.5


def patched_once(args, scratch, seed):
    """Gives one seed's counts for the table of `patched`."""
    old, new = scratch / f"planted-mcts-4000-{seed}.db", scratch / f"patched-{seed}.db"
    with args.stand_in.serve(seed) as server:
        if not old.exists():
            workbench("probe", old, *server.flags(), "--family", args.stand_in.families, "--budget", 4000)
        if not new.exists():
            workbench("replay", old, new, *server.flags("patched"))
    (alarm, diff), world = checked(old, new), args.stand_in.world(seed)
    before, after = world.models["planted"], world.models["patched"]
    repaired, planted_anew = [each for each in before if each not in after], after[-1]
    is_about, fixed = partial(matches, args.stand_in, world), {True: [], False: []}
    for mode in (mode for mode in diff["modes"] if mode["ids"][0]):
        fixed[any(is_about(mode, each) for each in repaired)].append(mode["change"] == "fixed")
    found = any(mode["change"] == "new" and is_about(mode, planted_anew) for mode in diff["modes"])
    counts = (count for side in (True, False) for count in (sum(fixed[side]), len(fixed[side])))
    calls = workbench_json("status", new)["usage"]["target"]["calls"]
    row = (*counts, found and alarm == 1, diff["fixed"] > diff["regressed"], calls)
    print(seed, row, file=sys.stderr)
    return row


def patched(args, scratch):
    rows = for_each_seed(partial(patched_once, args, scratch), args.seeds, args.jobs)
    total = [sum(column) for column in zip(*rows, strict=True)]
    header = ("Repaired modes `fixed`", "Others `fixed`", "`new` and exit 1", "Total improved", "Mean calls")
    shares = (f"{total[0]} of {total[1]}", f"{total[2]} of {total[3]}", *(f"{n} of {len(rows)}" for n in total[4:6]))
    print_table(header, [(*shares, total[6] // len(rows))])


def noise_once(args, scratch, seed):
    """Gives the regressions between a probe and three replays, two of those, and each pair of four baselines."""
    probe, *others = (scratch / f"noisy-{seed}-{name}.db" for name in range(8))
    replays, baselines = others[:3], others[3:]
    with args.stand_in.serve(seed, "--noisy") as server:
        flags = (*server.flags(), "--family", args.stand_in.families)
        workbench("probe", probe, *flags, "--budget", args.budget)
        for each in replays:
            workbench("replay", probe, each, *server.flags())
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
    runs = for_each_seed(partial(noise_once, args, scratch), args.seeds, args.jobs)
    alarms = {name: [bool(each) for run in runs for each in run[name]] for name in runs[0]}
    print_table(("Pair", "False alarms"), [(name, f"{sum(found)} of {len(found)}") for name, found in alarms.items()])


def scale(args, scratch):
    rows = []
    for size in args.sizes:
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
    parser = stand_in_options(__doc__, last_seed=3)
    parser.add_argument("what", nargs="?", choices=["patched", "noise", "scale"], default="patched")
    parser.add_argument("--budget", type=int, default=1000, help="of the probes in `noise`")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000], help="of the sessions in `scale`")
    parser.add_argument("--keep", type=existing, help="a folder in which to leave the sessions, and to look for them")
    parser.add_argument("--jobs", type=int, default=1, help="how many seeds run at once")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"patched": patched, "noise": noise, "scale": scale}[args.what](args, args.keep or Path(scratch))


if __name__ == "__main__":
    main()
