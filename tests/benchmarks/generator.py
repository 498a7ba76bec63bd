"""How many false failures get past a scripted generator that is wrong 30% of the time.

Needs: the sentence encoder

It also counts the probes that each generator call buys.
"""

import json
import tempfile
from collections import Counter
from pathlib import Path

from tests.benchmarks.harness import options, print_table, workbench_in_process
from tests.generate import scripted
from tests.server import Server

# For each kind of data: its rows, and the budget of a run.
DATA = {
    "Seeds that can be lifted": (scripted.seeds(20), 600),
    "Seeds that cannot": ([{"question": "Which city is the capital of France?", "answer": "Paris"}], 150),
}


def run(rows, budget, seed, folder):
    target, generator = Server(scripted.target), Server(scripted.ScriptedGenerator(wrong=0.3, seed=seed))
    data, session = folder / "seeds.jsonl", folder / f"{budget}-{seed}.db"
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))
    flags = [*target.flags(), *generator.flags("g", "generator"), "--budget", budget, "--seed", seed]
    workbench_in_process("probe", session, "--data", data, *flags)
    cases = json.loads(workbench_in_process("cases", session, "--json"))
    generated = [case for case in cases if case["family"] or "code" in case["provenance"]]
    failures = [case for case in generated if case["verdict"] == "fail"]
    target.stop()
    generator.stop()
    return Counter(
        families=len({case["family"] for case in generated} - {None}),
        probes=len(generated),
        failures=len(failures),
        false=sum(int(case["extracted"]) == scripted.truth(case["prompt"]) for case in failures),
        calls=len(generator.calls),
    )


def main():
    parser = options(__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="the runs for each row")
    seeds, table = range(1, parser.parse_args().seeds + 1), []
    with tempfile.TemporaryDirectory() as folder:
        for name, (rows, budget) in DATA.items():
            total = sum((run(rows, budget, seed, Path(folder)) for seed in seeds), Counter())
            counts = (total[each] for each in ("families", "probes", "failures", "false", "calls"))
            table.append((name, *counts, f"{total['probes'] / total['calls']:.1f}"))
    print_table(("", "Families", "Generated probes", "Failures", "False", "Generator calls", "Probes a call"), table)


if __name__ == "__main__":
    main()
