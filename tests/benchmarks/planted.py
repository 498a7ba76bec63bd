"""How many planted weaknesses a probe recovers.

It probes the stand-in through the command line and a real server, and scores the confirmed modes.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import mean

from tests.benchmarks.harness import existing, for_each_seed, print_table, stand_in_options, workbench, workbench_json


def probe(args, strategy, budget, seed):
    """Gives the score of one probe, with the calls that the server counted."""
    shapes = ("--shapes", args.shapes) if args.shapes else ()
    rates = ("--rates", *args.rates) if args.rates else ()
    with tempfile.TemporaryDirectory() as scratch, args.stand_in.serve(seed, *shapes, *rates) as server:
        session = Path(args.keep or scratch) / f"{args.model}-{strategy}-{budget}-{seed}.db"
        if session.exists():
            raise SystemExit(f"{session} exists, and probing it again would add to its budget.")
        flags = ("--family", args.stand_in.families, "--budget", budget, "--strategy", strategy)
        workbench("probe", session, *server.flags(args.model), *flags)
        modes, calls = workbench_json("modes", session), server.stats()["calls"]
    result = args.stand_in.score(seed, args.model, modes, *shapes) | {"calls": calls}
    print(args.model, strategy, budget, seed, result, file=sys.stderr)
    return result


def row(args, strategy, budget):
    runs = for_each_seed(partial(probe, args, strategy, budget), args.seeds, args.jobs)
    return (
        strategy,
        f"{budget:,}",
        f"{mean(run['recovered'] for run in runs):.1f}",
        *(f"{mean(run[name] for run in runs):.1f}" if name in runs[0] else "n/a" for name in ("exact", "explained")),
        f"{mean(run['mean_overlap'] for run in runs):.3f}",
        f"{mean(run['confirmed'] - run['recovered'] for run in runs):.1f}",
        sum(run["false"] for run in runs),
        max(run["calls"] for run in runs),
    )


def main():
    parser = stand_in_options(__doc__, last_seed=6)
    parser.add_argument("--budgets", type=int, nargs="+", default=[4000], help="a row for each (default: 4000)")
    parser.add_argument("--strategies", nargs="+", choices=("mcts", "random"), default=["mcts"], help="a row for each")
    parser.add_argument("--model", choices=("planted", "patched", "flat"), default="planted")
    parser.add_argument("--shapes", type=existing, help="weaknesses that are no thresholds, if the stand-in takes them")
    parser.add_argument("--rates", nargs=2, help="how often it fails inside a weakness, and outside all of them")
    parser.add_argument("--keep", type=existing, help="a folder in which to leave the sessions")
    parser.add_argument("--jobs", type=int, default=1, help="how many seeds run at once")
    args = parser.parse_args()
    header = ("Strategy", "Budget", "Recovered", "Exactly", "Explained", "Overlap")
    header += ("Other confirmed modes", "False, in all", "Most calls")
    print_table(header, (row(args, strategy, budget) for strategy in args.strategies for budget in args.budgets))


if __name__ == "__main__":
    main()
