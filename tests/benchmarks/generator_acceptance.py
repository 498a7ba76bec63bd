"""How much of a real generator's work is accepted.

Needs: public data, a generator model

`--data` is a file of questions with answers, such as GSM8K's test set from openai/grade-school-math.
The target is scripted, since it plays no part in what is accepted.
"""

import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.benchmarks.harness import existing, options, print_table, workbench, workbench_json
from tests.server import Server

KINDS = {"Families": ("family",), "Single cases": ("macro", "micro")}


def main():
    parser = options(__doc__)
    parser.add_argument("--data", type=existing, required=True, help="the seed questions")
    parser.add_argument("--generator", default="local/HuggingFaceTB/SmolLM2-360M-Instruct", help="default: %(default)s")
    parser.add_argument("--max-tokens", type=int, default=200, help="in each of the generator's replies")
    parser.add_argument("--session", type=Path, help="a file in which to keep the session")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        session = args.session or Path(folder) / "s.db"
        generator = ["--generator", args.generator, "--generator-max-tokens", args.max_tokens]
        done = workbench(
            "probe", session, *Server().flags(), *generator, "--data", args.data, "--budget", 2400, ok=(0, 3)
        )
        calls = workbench_json("status", session)["usage"]["generator"]["calls"]
        with closing(sqlite3.connect(session)) as db:
            offers = db.execute("SELECT kind, rejection FROM proposals").fetchall()
    rows = []
    for name, kinds in KINDS.items():
        counts = Counter(why for kind, why in offers if kind in kinds)
        reasons = ", ".join(f"{count} {why}" for why, count in counts.most_common() if why)
        rows.append((name, counts.total(), counts[None], reasons))
    print_table(("", "Offers", "Accepted", "Rejected as"), rows)
    print(f"\n{calls} generator calls. The run {'paused' if done.returncode else 'finished'}.")


if __name__ == "__main__":
    main()
