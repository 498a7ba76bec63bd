"""Runs untrusted Python in real CPython, under bubblewrap: no network, none of the user's files, and limits."""

import json
import shutil
import stat
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.text import one_line
from workbench.sandbox import SandboxError

SECONDS = 10
_MEMORY, _DISK, _PROCESSES = 2 * 2**30, 64 * 2**20, 64
_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
_DRIVER = f"""
import json, os, resource as r, sys
for name, most in dict(AS={_MEMORY}, FSIZE={_DISK}, NPROC={_PROCESSES}, CORE=0).items():
    r.setrlimit(getattr(r, "RLIMIT_" + name), (most, most))
code, _, last = sys.stdin.read().rpartition("\\n")
answer, names = os.fdopen(os.dup(1), "w"), {{"__name__": "__main__"}}
for stream in (1, 2):
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
try:
    exec(code, names)
    outcome = [None, eval(last, names)]
except BaseException as error:
    has_no_disk = isinstance(error, OSError) and "No usable temporary directory" in str(error)
    outcome = ["OSError" if has_no_disk else type(error).__name__, str(error)[:500]]
json.dump(outcome, answer)
answer.flush()
os._exit(0)
"""


def run(code: str, seconds: float = SECONDS) -> Any:
    """The value of the code's last line, which must be an expression that JSON can hold."""
    with tempfile.TemporaryFile() as output:
        try:
            subprocess.run(_command(), input=code.encode(), stdout=output, stderr=output, timeout=seconds, env={})
        except subprocess.TimeoutExpired:
            raise SandboxError("TimeoutError", f"the code ran for over {seconds:g} s") from None
        output.seek(0)
        said = output.read(10_000).decode(errors="replace")
    try:
        kind, value = json.loads(said)
    except (ValueError, TypeError):
        raise SandboxError("SystemError", one_line(said, 200) or "the interpreter stopped") from None
    if kind:
        raise SandboxError(str(kind), str(value))
    return value


def require() -> None:
    """Raises an error unless code can be run so on this machine."""
    try:
        run("\n1")
    except SandboxError as error:
        raise WorkbenchError(
            f"bubblewrap cannot isolate code here ({error}).", "Allow user namespaces, or leave out --cpython."
        ) from None


def _command() -> list[str]:
    if not (bubblewrap := shutil.which("bwrap")):
        raise WorkbenchError(
            "--cpython needs bubblewrap, and there is no `bwrap` on the PATH.",
            "Install your system's package `bubblewrap`, or give --no-cpython.",
        )
    # Of Python's own folders only these parts are shown, as a prefix may be the user's home.
    python = [Path(prefix, part) for prefix in (sys.base_prefix, sys.prefix) for part in ("bin", "lib", "pyvenv.cfg")]
    shown = [word for path in map(str, (*_SYSTEM, *python)) for word in ("--ro-bind-try", path, path)]
    # Without a limit on its size, /tmp could fill the memory, so it is then left read-only.
    scratch = ("--size", str(_DISK), "--tmpfs", "/tmp") if _limits_size(bubblewrap) else ("--dir", "/tmp")
    return [
        *(bubblewrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--dev", "/dev"),
        *(*scratch, *shown, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"),
        *("--setenv", "PYTHONHASHSEED", "0", "--setenv", "OMP_NUM_THREADS", "1", sys.executable, "-s", "-c", _DRIVER),
    ]


@cache
def _limits_size(bubblewrap: str) -> bool:
    """Whether it takes --size, which came with 0.7 and is refused to a setuid program."""
    usage = subprocess.run([bubblewrap, "--help"], capture_output=True, text=True, timeout=SECONDS).stdout
    return "--size" in usage and not Path(bubblewrap).stat().st_mode & stat.S_ISUID
