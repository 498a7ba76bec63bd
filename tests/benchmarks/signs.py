"""Which signs separate on a model that doubts its mistakes, and on one that does not.

It measures the signs of the stand-in's `planted` and `flat` models, each after a baseline of 500 cases.
"""

import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from tests.benchmarks.harness import print_table, stand_in_options, workbench_in_process


def measure(stand_in, seed, model):
    """Gives the signs that could be scored in one session."""
    with tempfile.TemporaryDirectory() as scratch, stand_in.serve(seed) as server:
        session, flags = Path(scratch) / "s.db", ("--family", stand_in.families, "--limit", 500, "--seed", seed)
        workbench_in_process("baseline", session, *server.flags(model), *flags)
        signs = json.loads(workbench_in_process("signs", session, "--json"))
    return [sign for sign in signs if not sign["unavailable"]]


def main():
    args = stand_in_options(__doc__, last_seed=5).parse_args()
    seeds = range(args.seeds[0], args.seeds[1] + 1)
    rows = defaultdict(list)
    for model in ("planted", "flat"):
        by_name = defaultdict(list)
        for sign in (each for seed in seeds for each in measure(args.stand_in, seed, model)):
            by_name[sign["name"]].append(sign)
        for name, signs in by_name.items():
            separating = sum(sign["separates"] for sign in signs)
            rows[name] += [f"{mean(sign['auroc'] for sign in signs):.2f}", f"{separating} of {len(signs)}"]
    header = ("Sign", "Planted: mean AUROC", "Separates", "Flat: mean AUROC", "Separates")
    print_table(header, ((name, *cells) for name, cells in rows.items()))


if __name__ == "__main__":
    main()
