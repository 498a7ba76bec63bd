"""How many planted weaknesses a probe recovers, through the command line and a real server.

python -m tests.benchmarks.planted --data PLANTED_FOLDER
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean

from tests.benchmarks.harness import planted_server, planted_world, print_table, served, workbench, workbench_json


def probe(folder, model, strategy, budget, keep, seed):
    with tempfile.TemporaryDirectory() as scratch, planted_server(folder, seed) as address:
        session = Path(keep or scratch) / f"{model}-{strategy}-{budget}-{seed}.db"
        target = ("--model", f"openai/{model}", "--base-url", f"{address}/v1")
        workbench(
            "probe", session, *target, "--family", folder / "families.toml", "--budget", budget, "--strategy", strategy
        )
        modes, calls = workbench_json("modes", session), served(address)["calls"]
    world = planted_world(folder, seed)
    from score import score

    result = score(world, model, modes) | {"calls": calls}
    print(model, strategy, budget, seed, result, file=sys.stderr)
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--budgets", type=int, nargs="+", default=[2000, 4000])
    parser.add_argument("--seeds", type=int, nargs=2, default=[1, 10], metavar=("FIRST", "LAST"))
    parser.add_argument("--model", default="planted")
    parser.add_argument("--strategies", nargs="+", default=["mcts"])
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the sessions")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    def row(strategy, budget):
        with ProcessPoolExecutor(args.jobs) as pool:
            each = partial(probe, args.data, args.model, strategy, budget, args.keep)
            runs = list(pool.map(each, range(args.seeds[0], args.seeds[1] + 1)))
        return (
            strategy,
            f"{budget:,}",
            f"{mean(run['recovered'] for run in runs):.1f}",
            f"{mean(run['mean_overlap'] for run in runs):.3f}",
            f"{mean(run['confirmed'] - run['recovered'] for run in runs):.1f}",
            max(run["calls"] for run in runs),
        )

    header = ("Strategy", "Budget", "Recovered", "Overlap", "Other confirmed modes", "Most calls served")
    print_table(header, (row(strategy, budget) for strategy in args.strategies for budget in args.budgets))


if __name__ == "__main__":
    main()
