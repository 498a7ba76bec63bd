"""Helper processes end with their work, or with the process that started them."""

import multiprocessing
import os
import subprocess
import sys
import time
from functools import partial

import pytest

from workbench.core.errors import Paused
from workbench.models import cores

SLEEPER = """
import functools, os, time
from workbench.models import cores

with cores.started([os.getpid, functools.partial(time.sleep, 60)]) as (first, second):
    print(first.result(), flush=True)
    second.result()
"""


def test_unfinished_work_is_given_up():
    with cores.started([partial(time.sleep, 60)]) as (sleeping,):
        pass
    assert sleeping.exception() and not multiprocessing.active_children()


def test_a_helper_that_dies_pauses_the_run():
    with pytest.raises(Paused, match="helper process died"):
        list(cores.mapped(os._exit, [1]))


def test_helpers_neither_run_the_main_script_nor_outlive_it(tmp_path):
    (script := tmp_path / "sleeper.py").write_text(SLEEPER)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, script], **pipes) as parent:
        assert int(parent.stdout.readline()) != parent.pid
        parent.kill()
        assert parent.communicate(timeout=20)[0] == b""  # it would wait for a helper that still held the pipe
