"""How much of a real generator's work is accepted. The target is scripted, since it plays no part in that.

python -m tests.benchmarks.generator_acceptance --data gsm8k.jsonl --generator local/HuggingFaceTB/SmolLM2-360M-Instruct
"""

import argparse
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.benchmarks.harness import print_table, workbench, workbench_json
from tests.server import Server

KINDS = {"Families": ("family",), "Single cases": ("macro", "micro")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--generator", required=True)
    parser.add_argument("--max-tokens", type=int, default=200)
    parser.add_argument("--session", type=Path, help="Keep the session here.")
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
