"""`make bench` lists every benchmark, and runs one by name."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def bench(*arguments):
    command = [sys.executable, "-m", "tests.benchmarks", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_the_list_says_what_each_benchmark_needs():
    lines = {line.split()[0]: line for line in bench().stdout.splitlines() if line}
    assert lines["planted"].endswith("Needs no outside data.")
    assert lines["verdicts"].endswith("Needs public data.")
    assert not {"harness", "test_listing"} & set(lines)


def test_a_benchmark_gets_its_arguments_and_refuses_a_folder_that_is_no_stand_in(tmp_path):
    done = bench("planted", "--data", tmp_path)
    assert done.returncode == 2
    assert "lacks families.toml" in done.stderr


def test_a_misspelt_name_gets_the_choices():
    done = bench("plated")
    assert done.returncode == 1
    assert "planted" in done.stderr
