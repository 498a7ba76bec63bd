"""How often `workbench hypothesis` supports a planted rule, and a random rule on a model with no weakness.

python -m tests.benchmarks.hypotheses --data PLANTED_FOLDER
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from click.testing import CliRunner

from tests.benchmarks.harness import planted_server, planted_world, print_table, served
from workbench.cli.main import workbench

CALLS = 80


def run(*arguments):
    """In this process, since starting one takes longer than a test."""
    done = CliRunner().invoke(workbench, list(map(str, arguments)), catch_exceptions=False)
    if done.exit_code:
        raise SystemExit(done.output)
    return done.stdout


def random_rule(world, rng):
    """One or two thresholds or choices, each taken from the same random case."""
    family = rng.choice(list(world.families.values()))
    while True:
        point = family.draw(rng)
        rule = " and ".join(
            f"{name} {'==' if isinstance(point[name], str) else rng.choice(('<=', '>='))} {point[name]!r}"
            for name in rng.sample(list(point), rng.choice((1, 2)))
        )
        if 2 <= sum(eval(rule, family.draw(rng)) for _ in range(200)) <= 180:
            return family.name, rule


def outcomes(folder, seed, model, rules):
    with tempfile.TemporaryDirectory() as scratch, planted_server(folder, seed) as address:
        session, target = Path(scratch) / "s.db", ("--model", f"openai/{model}", "--base-url", f"{address}/v1")
        run("baseline", session, *target, "--family", folder / "families.toml", "--limit", 8, "--seed", seed)
        for family, rule in rules:
            before = served(address)["calls"]
            found = run("hypothesis", session, rule, "--in", family, "--rule", rule, "--budget", CALLS, "--json")
            yield json.loads(found)["outcome"], served(address)["calls"] - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--random-rules", type=int, default=100, help="in all, shared among the seeds")
    args = parser.parse_args()
    found = {"planted": [], "flat": []}
    for seed in range(1, args.seeds + 1):
        world, rng = planted_world(args.data, seed), Random(seed)
        planted = [(each.family, each.rule) for each in world.models["planted"]]
        found["planted"] += outcomes(args.data, seed, "planted", planted)
        random = [random_rule(world, rng) for _ in range(args.random_rules // args.seeds)]
        found["flat"] += outcomes(args.data, seed, "flat", random)

    def row(model, tests):
        counts = Counter(outcome for outcome, _ in tests)
        by_outcome = (counts[each] for each in ("supported", "inconclusive", "refuted"))
        return model, len(tests), *by_outcome, max(calls for _, calls in tests)

    header = ("Model", "Rules", "Supported", "Inconclusive", "Refuted", "Most calls")
    print_table(header, (row(*each) for each in found.items()))


if __name__ == "__main__":
    main()
