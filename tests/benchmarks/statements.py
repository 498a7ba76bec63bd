"""What the five experiments on internal states find in true and false statements.

Needs: public data, GPT-2

`--data` is a table with the columns `statement` and `label`, such as cities.csv from sciai-lab/Truth_is_Universal.
"""

import tempfile
from pathlib import Path

from tests.benchmarks.harness import existing, options, print_table, workbench_json


def main():
    parser = options(__doc__)
    parser.add_argument("--data", type=existing, required=True, help="the table of statements")
    parser.add_argument("--model", default="local/openai-community/gpt2", help="default: %(default)s")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        found = workbench_json("internals", Path(scratch) / "s.db", "--model", args.model, "--statements", args.data)
    for each in found:
        print(f"\n{each['claim']}: {each['outcome']}. {each['summary']}\n")
        print_table(each["table"][0], each["table"][1:])


if __name__ == "__main__":
    main()
