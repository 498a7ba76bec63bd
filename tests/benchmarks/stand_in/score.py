"""Counts the planted weaknesses that a session's modes recover, and prints the counts as JSON.

    workbench modes s.db --json | python tests/benchmarks/stand_in/score.py --seed 1

Overlap is the cases inside both a mode and a weakness, as a share of those inside either, on new draws.

recovered      weaknesses that some confirmed mode overlaps by 0.5 or more
mean_overlap   the mean of that overlap, over the recovered weaknesses
false          confirmed modes with less than a quarter of their cases in any weakness
"""

import argparse
import json
import sys
from random import Random
from statistics import fmean

from world import FAMILIES, World, evaluate

DRAWS = 10_000


def holds(rule, point):
    """Says whether a rule holds. As in the workbench, it does not where it cannot be computed."""
    try:
        return evaluate(rule, point)
    except (ArithmeticError, LookupError, NameError, TypeError, ValueError):
        return False


def new_points(family):
    """Gives draws that had no part in planting, each with its prompt."""
    rng = Random("score")
    points = (family.draw(rng) for _ in range(DRAWS))
    return [point | {"prompt": family.prompt.format(**point)} for point in points]


def score(world, model, modes):
    """Gives the counts for the output of `workbench modes --json`."""
    points = {name: new_points(family) for name, family in world.families.items()}

    def inside(family, rule):
        return {(family, index) for index, point in enumerate(points.get(family, ())) if rule and holds(rule, point)}

    weaknesses = [inside(each.family, each.rule) for each in world.models[model]]
    confirmed = [inside(mode["family"], mode["rule"]) for mode in modes if mode["status"] == "confirmed"]
    best = [max((len(weak & mode) / len(weak | mode) for mode in confirmed), default=0) for weak in weaknesses]
    recovered, planted = [overlap for overlap in best if overlap >= 0.5], set().union(*weaknesses)
    return {
        "planted": len(weaknesses),
        "recovered": len(recovered),
        "mean_overlap": round(fmean(recovered or [0]), 3),
        "confirmed": len(confirmed),
        "false": sum(not mode or len(mode & planted) < len(mode) / 4 for mode in confirmed),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1, help="the seed that the server had")
    parser.add_argument("--model", choices=("planted", "patched", "flat"), default="planted")
    args = parser.parse_args()
    print(json.dumps(score(World(FAMILIES, args.seed), args.model, json.load(sys.stdin))))


if __name__ == "__main__":
    main()
