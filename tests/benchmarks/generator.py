"""How many false failures get past a generator that is wrong 30% of the time, and what lifting costs.

python -m tests.benchmarks.generator
"""

import json
import tempfile
from collections import Counter
from pathlib import Path

from tests.benchmarks.harness import print_table, workbench, workbench_json
from tests.generate import scripted
from tests.server import Server


def run(seed, folder):
    target, generator = Server(scripted.target), Server(scripted.ScriptedGenerator(wrong=0.3, seed=seed))
    data, session = folder / "seeds.jsonl", folder / f"{seed}.db"
    data.write_text("".join(json.dumps(row) + "\n" for row in scripted.seeds(60)))
    workbench(
        "probe",
        session,
        *target.flags(),
        *generator.flags("g", "generator"),
        "--data",
        data,
        "--budget",
        1500,
        "--seed",
        seed,
    )
    counts = Counter()
    for case in workbench_json("cases", session):
        kind = "Lifted families" if case["family"] else "Single cases" if "code" in case["provenance"] else None
        counts[kind, "probes"] += 1
        counts[kind, "failures"] += case["verdict"] == "fail"
        counts[kind, "false"] += case["verdict"] == "fail" and int(case["extracted"]) == scripted.truth(case["prompt"])
    for call in generator.calls:
        lifting = call.body["messages"][0]["content"].startswith(("Turn this", "Write a Python function"))
        counts["Lifted families" if lifting else "Single cases", "calls"] += 1
    return counts


def main():
    with tempfile.TemporaryDirectory() as folder:
        total = sum((run(seed, Path(folder)) for seed in range(1, 6)), Counter())
    rows = [
        (
            kind,
            total[kind, "probes"],
            total[kind, "failures"],
            total[kind, "false"],
            f"{total[kind, 'probes'] / total[kind, 'calls']:.1f}",
        )
        for kind in ("Lifted families", "Single cases")
    ]
    print_table(("", "Probes", "Reported failures", "False ones", "Probes for each generator call"), rows)


if __name__ == "__main__":
    main()
