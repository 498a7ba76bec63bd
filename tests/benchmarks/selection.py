"""How well 100 chosen probes estimate a model's whole score, against as many drawn at random.

Needs: public data

`--data` is a folder with two files for each NAME: `mmlu_pro`, made from the model outputs in TIGER-AI-Lab/MMLU-Pro,
and `ifeval`, made from those in lightblue-tech/M-IFEval.

NAME_prompts.jsonl   `id` and `prompt`
NAME_scores.csv      0 or 1, in a row for each model, which starts with its name, and a column for each id
"""

import csv
import json
import re

import numpy as np

import workbench
from tests.benchmarks.harness import existing, options, print_table

PROBES, PILOT = 100, 25
# Models that share a maker or a base model are one family, which is left out of the history whole.
FAMILIES = ("llama", "mistral|mixtral|mathstral", "gemini", "deepseek", "qwen", "claude", "gpt-4|o1-", "aya")


def load(folder, name):
    with (folder / f"{name}_scores.csv").open() as table, (folder / f"{name}_prompts.jsonl").open() as lines:
        (_, *ids), *rows = csv.reader(table)
        prompts = {str(row["id"]): row["prompt"] for row in map(json.loads, lines)}
    families = [next((each for each in FAMILIES if re.search(each, row[0].lower())), row[0]) for row in rows]
    return [prompts[each] for each in ids], np.array([row[1:] for row in rows], dtype=float), np.array(families)


def measure(prompts, scores, families, with_history, adaptive, seeds):
    errors, held = np.zeros((2, len(scores), seeds))
    for model, truth in enumerate(scores):
        history = scores[families != families[model]] if with_history else None
        for seed in range(seeds):
            chosen = workbench.select(prompts, PILOT if adaptive else PROBES, history, seed=model * seeds + seed)
            if adaptive:
                chosen = chosen.extended(truth[chosen.indices], PROBES)
            estimate = chosen.estimate(truth[chosen.indices])
            errors[model, seed] = (estimate.value - truth.mean()) ** 2
            held[model, seed] = estimate.low <= truth.mean() <= estimate.high
    at_random = (scores.var(axis=1, ddof=1) / PROBES * (1 - PROBES / len(prompts))).mean()  # exact
    ratio = np.sqrt(errors.mean() / at_random)
    margin = 1.96 * ratio * errors.mean(axis=0).std() / np.sqrt(seeds) / errors.mean() / 2
    return f"{ratio:.3f} ± {margin:.3f}", f"{held.mean():.1%}", f"{held.mean(axis=1).min():.1%}"


def main():
    parser = options(__doc__)
    parser.add_argument("--data", type=existing, required=True, help="the folder of score tables")
    parser.add_argument("--seeds", type=int, default=1000, help="for each model")
    args = parser.parse_args()
    ways = {
        "With history, adaptive": (True, True),
        "With history, chosen in advance": (True, False),
        "With none, chosen in advance": (False, False),
        "With none, adaptive": (False, True),
    }
    sets = {name: load(args.data, name) for name in ("mmlu_pro", "ifeval")}
    rows = ((name, way, *measure(*sets[name], *how, args.seeds)) for name in sets for way, how in ways.items())
    print_table(("Set", "Selection", "RMSE against random", "Intervals that hold", "For the worst model"), rows)


if __name__ == "__main__":
    main()
