"""Lists the benchmarks, or runs the one that is named, with the arguments that follow its name."""

import ast
import runpy
import sys
from pathlib import Path


def benchmarks():
    """Gives each benchmark's docstring by name. They are not imported, so listing needs nothing installed."""
    files = (each for each in sorted(Path(__file__).parent.glob("*.py")) if not each.name.startswith(("_", "test_")))
    return {each.stem: ast.get_docstring(ast.parse(each.read_bytes())) for each in files if each.stem != "harness"}


def summary(doc):
    """Gives a docstring's first line, with what its `Needs:` line names."""
    first, *rest = doc.splitlines()
    needs = next((line.removeprefix("Needs: ") for line in rest if line.startswith("Needs: ")), "no outside data")
    return f"{first} Needs {needs}."


def main():
    known, name = benchmarks(), sys.argv[1] if sys.argv[1:] else "--help"
    if name in known:
        del sys.argv[1]
        runpy.run_module(f"{__package__}.{name}", run_name="__main__", alter_sys=True)
    elif name in ("-h", "--help"):
        for each, doc in known.items():
            print(each.ljust(max(map(len, known)) + 1), summary(doc))
        print('\nRun one with: make bench NAME=planted ARGS="--help"')
    else:
        raise SystemExit(f"There is no benchmark named {name}. Choose from {', '.join(known)}.")


if __name__ == "__main__":
    main()
