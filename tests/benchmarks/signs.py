"""Which signs separate on a model that doubts its mistakes, and on one that does not.

python -m tests.benchmarks.signs --data PLANTED_FOLDER
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from tests.benchmarks.harness import planted_server, print_table
from tests.benchmarks.hypotheses import run


def measure(folder, seed, model):
    with tempfile.TemporaryDirectory() as scratch, planted_server(folder, seed) as address:
        session, target = Path(scratch) / "s.db", ("--model", f"openai/{model}", "--base-url", f"{address}/v1")
        run("baseline", session, *target, "--family", folder / "families.toml", "--limit", 500, "--seed", seed)
        return [sign for sign in json.loads(run("signs", session, "--json")) if not sign["unavailable"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    rows = defaultdict(list)
    for model in ("planted", "flat"):
        by_name = defaultdict(list)
        for sign in (each for seed in range(1, args.seeds + 1) for each in measure(args.data, seed, model)):
            by_name[sign["name"]].append(sign)
        for name, signs in by_name.items():
            separating = sum(sign["separates"] for sign in signs)
            rows[name] += [f"{mean(sign['auroc'] for sign in signs):.2f}", f"{separating} of {len(signs)}"]
    header = ("Sign", "Planted: mean AUROC", "Separates", "Flat: mean AUROC", "Separates")
    print_table(header, ((name, *cells) for name, cells in rows.items()))


if __name__ == "__main__":
    main()
