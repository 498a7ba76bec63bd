"""How the commands that call no model grow from 10,000 recorded replies to 100,000.

The log holds the stand-in's replies to its own families, with only a prompt, a reference and a response.
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.benchmarks.harness import StandIn, compile_package, existing, options, print_table
from tests.benchmarks.timing.speed import distinct_cases, timed

QUICK = "modes again", "status", "--help"  # each gets the median of five runs
BARE = """
import json, sqlite3, sys

with sqlite3.connect(sys.argv[1]) as file:
    file.execute("CREATE TABLE rows (prompt, reference, response)")
    file.executemany("INSERT INTO rows VALUES (:prompt, :reference, :response)", map(json.loads, open(sys.argv[2])))
"""


def write_log(world, model, size, path):
    with path.open("w") as file:
        for prompt, reference in distinct_cases(world, size).items():
            response = f"That comes to {world.answer(model, prompt).value}."
            file.write(json.dumps({"prompt": prompt, "reference": reference, "response": response}) + "\n")


def measure(world, size, folder):
    """Gives each command's seconds and megabytes."""
    for model in ("planted", "patched"):
        (folder / model).mkdir(parents=True)
        write_log(world, model, size, folder / model / "log.jsonl")
    commands = {
        "import": "import a.db planted/log.jsonl",
        "another import": "import b.db patched/log.jsonl",
        "modes": "modes a.db",
        "diff": "diff a.db b.db",
        "report": "report a.db -o report.html",
        "export": "export a.db -o cases.jsonl",
        "modes again": "modes a.db",
        "status": "status a.db",
        "--help": "--help",
    }
    lines = {name: [sys.executable, "-m", "workbench", *line.split()] for name, line in commands.items()}
    lines["a bare insert"] = [sys.executable, "-c", BARE, "bare.db", "planted/log.jsonl"]
    runs = {name: [timed(line, folder) for _ in range(5 if name in QUICK else 1)] for name, line in lines.items()}
    return {name: list(map(median, zip(*each, strict=True)))[::2] for name, each in runs.items()}


def main():
    parser = options(__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--keep", type=existing, help="an empty folder in which to leave the logs and sessions")
    args = parser.parse_args()
    compile_package()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(StandIn().world(1), n, Path(args.keep or scratch, str(n))) for n in args.sizes)
    rows = [
        (name, *(f"{s:.2f} s, {mb:.0f} MB" for s, mb in pair), *(f"{b / a:.1f}" for a, b in zip(*pair, strict=True)))
        for name in small
        if name != "another import"
        for pair in [(small[name], large[name])]
    ]
    print_table(("Command", *(f"{size:,} cases" for size in args.sizes), "Times the time", "Times the memory"), rows)


if __name__ == "__main__":
    main()
