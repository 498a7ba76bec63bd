"""How far verdicts can be trusted with no judge, on replies whose correctness is known.

python -m tests.benchmarks.verdicts --data FOLDER
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import workbench
from workbench.core.records import REFUSED

COLUMNS = (
    "Set",
    "Replies",
    "Right among `fail`",
    "Wrong marked `fail`",
    "The same, refusals aside",
    "Wrong among `pass`",
    "Unverified",
)


def share(part, whole):
    return f"{part / max(1, whole):.1%}"


def measure(path, show):
    right, wrong, wrong_refusals = Counter(), Counter(), 0
    with path.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    for row in rows:
        found = workbench.check(row["response"], row["reference"], prompt=row["prompt"], options=row.get("options"))
        is_right = row["truly_correct"]
        (right if is_right else wrong)[found.verdict] += 1
        wrong_refusals += found.symptom == REFUSED and not is_right
        if show == f"{found.verdict}:{str(is_right).lower()}":
            ends = repr(row["prompt"][-70:]), row["reference"], repr(row["response"][-130:])
            print(path.stem, found.checker, found.symptom, *ends, sep=" | ")
    both = right + wrong
    return (
        path.stem,
        f"{len(rows):,}",
        share(right["fail"], both["fail"]),
        share(wrong["fail"], wrong.total()),
        share(wrong["fail"], wrong.total() - wrong_refusals),
        share(wrong["pass"], both["pass"]),
        share(both["unverified"], len(rows)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--show", help="list the rows with this verdict and truth, as in fail:true")
    args = parser.parse_args()
    rows = [measure(path, args.show) for path in sorted(args.data.glob("*.jsonl"))]
    for row in (COLUMNS, ["---"] * len(COLUMNS), *rows):
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
