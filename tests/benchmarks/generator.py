"""How many false failures get past a generator that is wrong 30% of the time, and what its probes cost.

python -m tests.benchmarks.generator
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from click.testing import CliRunner

from tests.benchmarks.harness import print_table
from tests.generate import scripted
from tests.server import Server
from workbench.cli.main import workbench

# For each kind of data: its rows, and the budget of a run.
DATA = {
    "Seeds that can be lifted": (scripted.seeds(20), 600),
    "Seeds that cannot": ([{"question": "Which city is the capital of France?", "answer": "Paris"}], 150),
}


def cli(*arguments):
    """In this process, so that the encoder is loaded once for all runs."""
    result = CliRunner().invoke(workbench, list(map(str, arguments)), catch_exceptions=False)
    if result.exit_code:
        raise SystemExit(result.output)
    return result.stdout


def run(rows, budget, seed, folder):
    target, generator = Server(scripted.target), Server(scripted.ScriptedGenerator(wrong=0.3, seed=seed))
    data, session = folder / "seeds.jsonl", folder / f"{budget}-{seed}.db"
    data.write_text("".join(json.dumps(row) + "\n" for row in rows))
    flags = [*target.flags(), *generator.flags("g", "generator"), "--budget", budget, "--seed", seed]
    cli("probe", session, "--data", data, *flags)
    cases = json.loads(cli("cases", session, "--json"))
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds, table = range(1, parser.parse_args().seeds + 1), []
    with tempfile.TemporaryDirectory() as folder:
        for name, (rows, budget) in DATA.items():
            total = sum((run(rows, budget, seed, Path(folder)) for seed in seeds), Counter())
            counts = (total[each] for each in ("families", "probes", "failures", "false", "calls"))
            table.append((name, *counts, f"{total['probes'] / total['calls']:.1f}"))
    print_table(("", "Families", "Generated probes", "Failures", "False", "Generator calls", "Probes a call"), table)


if __name__ == "__main__":
    main()
