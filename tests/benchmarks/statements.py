"""The five experiments on GPT-2, over a table of true and false statements.

python -m tests.benchmarks.statements --data cities.csv
"""

import argparse
import tempfile
from pathlib import Path

from tests.benchmarks.harness import print_table, workbench_json


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", default="local/openai-community/gpt2")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        found = workbench_json("internals", Path(scratch) / "s.db", "--model", args.model, "--statements", args.data)
    for each in found:
        print(f"\n{each['claim']}: {each['outcome']}. {each['summary']}\n")
        print_table(each["table"][0], each["table"][1:])


if __name__ == "__main__":
    main()
