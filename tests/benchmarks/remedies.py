"""How often `remedy` gives the outcome that was planted, and whether each cure shows in a replay.

Needs: a stand-in whose serve.py takes --cures, with a cures.py that gives the right outcome for each mode
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.harness import for_each_seed, print_table, stand_in_options, workbench, workbench_json


def shows_as_fixed(session, mode, remedy, budget):
    new = session.with_name(f"replay-{remedy}.db")
    workbench("replay", session, new, "--remedy", remedy, *(("--budget", budget) if budget else ()))
    return any(
        each["change"] == "fixed" for each in workbench_json("diff", session, new)["modes"] if each["ids"][0] == mode
    )


def run(args, seed):
    with tempfile.TemporaryDirectory() as scratch, args.stand_in.serve(seed, "--cures") as server:
        session = Path(scratch) / "s.db"
        workbench("probe", session, *server.flags(), "--family", args.stand_in.families, "--budget", 4000)
        modes = json.dumps(workbench_json("modes", session))
        expected = json.loads(subprocess.check_output(args.stand_in.script("cures.py", seed), input=modes, text=True))
        found = []
        for mode, right in expected.items():
            before = server.stats()["calls"]
            remedy = workbench_json("remedy", session, "--mode", mode, "--budget", args.budget)
            found.append({"mode": int(mode), "right": right, "calls": server.stats()["calls"] - before} | remedy)
            print(seed, mode, right, remedy["outcome"], found[-1]["calls"], remedy["summary"], file=sys.stderr)
        for each in [each for each in found if each["outcome"] == "fixed"][: args.replays]:
            each["shows"] = shows_as_fixed(session, each["mode"], each["id"], args.replay_budget)
    return found


def main():
    parser = stand_in_options(__doc__, last_seed=4)
    parser.add_argument("--budget", type=int, default=400, help="for each mode")
    parser.add_argument("--replays", type=int, default=16, help="the most cures to replay for each seed")
    parser.add_argument("--replay-budget", type=int, help="for each replay")
    parser.add_argument("--jobs", type=int, default=1, help="how many seeds run at once")
    args = parser.parse_args()
    found = [each for listed in for_each_seed(partial(run, args), args.seeds, args.jobs) for each in listed]
    replayed = [each["shows"] for each in found if "shows" in each]
    row = (
        f"{sum(each['outcome'] == each['right'] for each in found)} of {len(found)}",
        sum(each["outcome"] in ("fixed", "improved") and each["right"] != "fixed" for each in found),
        max(each["calls"] for each in found),
        f"{sum(replayed)} of {len(replayed)}",
    )
    print_table(("Right outcomes", "False cures", "Most calls", "Cures that a replay shows as fixed"), [row])


if __name__ == "__main__":
    main()
