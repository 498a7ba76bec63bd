"""How far verdicts can be trusted with no judge, on replies whose correctness is known.

python -m tests.benchmarks.verdicts --data FOLDER_OF_GRADED_JSONL
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import workbench


def measure(path, show):
    counts = Counter()
    for line in path.read_text().splitlines():
        row = json.loads(line)
        found = workbench.check(row["response"], row["reference"], prompt=row["prompt"], options=row.get("options"))
        counts[found.verdict, row["truly_correct"]] += 1
        if show == f"{found.verdict}:{str(row['truly_correct']).lower()}":
            print(
                path.stem, found.checker, row["prompt"][-70:], row["reference"], repr(row["response"][-130:]), sep=" | "
            )

    def share(part, *rest):
        return f"{counts[part] / max(1, counts[part] + sum(counts[each] for each in rest)):.1%}"

    unverified = counts["unverified", True] + counts["unverified", False]
    return (
        path.stem,
        f"{counts.total():,}",
        share(("fail", True), ("fail", False)),
        share(("fail", False), ("pass", False), ("unverified", False)),
        share(("pass", False), ("pass", True)),
        f"{unverified / counts.total():.1%}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--show", help="list the rows with this verdict and truth, as in fail:true")
    args = parser.parse_args()
    rows = [measure(path, args.show) for path in sorted(args.data.glob("*.jsonl"))]
    print("| Set | Replies | Right among `fail` | Wrong marked `fail` | Wrong among `pass` | Unverified |")
    print("|---|---|---|---|---|---|")
    for row in rows:
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
