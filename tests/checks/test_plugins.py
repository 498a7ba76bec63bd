"""The plug-in in the manual works once it is installed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from workbench.core.machine import plugins

MANUAL = (Path(__file__).parents[2] / "docs/plugins.md").read_text()


@pytest.fixture
def installed(tmp_path, write, monkeypatch):
    (tmp_path / "package").mkdir()
    for language, name in (("toml", "pyproject.toml"), ("python", "rhymes.py")):
        write(f"package/{name}", re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1])
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--target", "site", "./package"]
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", *offline], check=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    plugins.installed.cache_clear()
    yield
    plugins.installed.cache_clear()


@pytest.mark.slow
def test_the_manuals_checker_and_reader(cli, write, installed):
    path = write("verses.couplets", "The cat / sat on a mat\nThe dog / ran away\n")
    assert "plug-in couplets" in cli("import", "s.db", path, "--checker", "rhymes").output
    assert [case["verdict"] for case in cli.json("cases", "s.db")] == ["pass", "fail"]
