"""How often a hypothesis is supported when it is true, and when it is not.

It tests each planted rule on the stand-in, and random rules on a model with no weakness.
"""

import json
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from tests.benchmarks.harness import print_table, stand_in_options, workbench_in_process

CALLS = 80


def random_rule(stand_in, world, rng):
    """Gives a family's name and a rule of one or two thresholds or choices, each taken from the same random case."""
    family = rng.choice(list(world.families.values()))
    while True:
        point = family.draw(rng)
        rule = " and ".join(
            f"{name} {'==' if isinstance(point[name], str) else rng.choice(('<=', '>='))} {point[name]!r}"
            for name in rng.sample(list(point), rng.choice((1, 2)))
        )
        if 2 <= sum(stand_in.holds(rule, family.draw(rng)) for _ in range(200)) <= 180:
            return family.name, rule


def outcomes(stand_in, seed, model, rules):
    """Tests each rule, and yields its outcome with the calls that it took."""
    with tempfile.TemporaryDirectory() as scratch, stand_in.serve(seed) as server:
        session, flags = Path(scratch) / "s.db", ("--family", stand_in.families, "--limit", 8, "--seed", seed)
        workbench_in_process("baseline", session, *server.flags(model), *flags)
        for family, rule in rules:
            before, flags = server.stats()["calls"], ("--in", family, "--rule", rule, "--budget", CALLS)
            found = workbench_in_process("hypothesis", session, rule, *flags, "--json")
            yield json.loads(found)["outcome"], server.stats()["calls"] - before


def main():
    parser = stand_in_options(__doc__, last_seed=5)
    parser.add_argument("--random-rules", type=int, default=20, help="for each seed")
    args = parser.parse_args()
    found = {"planted": [], "flat": []}
    for seed in range(args.seeds[0], args.seeds[1] + 1):
        world, rng = args.stand_in.world(seed), Random(seed)
        planted = [(each.family, each.rule) for each in world.models["planted"]]
        found["planted"] += outcomes(args.stand_in, seed, "planted", planted)
        random = [random_rule(args.stand_in, world, rng) for _ in range(args.random_rules)]
        found["flat"] += outcomes(args.stand_in, seed, "flat", random)

    def row(model, tests):
        counts = Counter(outcome for outcome, _ in tests)
        by_outcome = (counts[each] for each in ("supported", "inconclusive", "refuted"))
        return model, len(tests), *by_outcome, max(calls for _, calls in tests)

    header = ("Model", "Rules", "Supported", "Inconclusive", "Refuted", "Most calls")
    print_table(header, (row(*each) for each in found.items()))


if __name__ == "__main__":
    main()
