"""What the benchmarks share: their options, the workbench's command line, the stand-in, and Markdown tables."""

import argparse
import compileall
import contextlib
import json
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

STAND_IN = Path(__file__).with_name("stand_in")


def workbench(*arguments, ok=(0,)):
    """Runs the command in a process of its own, and gives the finished process."""
    done = subprocess.run([sys.executable, "-m", "workbench", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode not in ok:
        raise SystemExit(f"workbench {arguments} exited {done.returncode}:\n{done.stderr}")
    return done


def compile_package():
    """Writes the package's bytecode, as installing it does. Without it, every command would be timed compiling."""
    compileall.compile_dir(Path(import_module("workbench").__file__).parent, quiet=1)


def workbench_json(*arguments):
    return json.loads(workbench(*arguments, "--json").stdout)


def workbench_in_process(*arguments):
    """Runs the command in this process, and gives its output. It suits commands that take less time than starting."""
    from click.testing import CliRunner

    from workbench.cli.main import workbench as command

    done = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    if done.exit_code:
        raise SystemExit(done.output)
    return done.stdout


@dataclass(frozen=True)
class Served:
    """A stand-in's running server."""

    address: str

    def flags(self, model="planted"):
        """Gives the options that make one of its models the target."""
        return "--model", f"openai/{model}", "--base-url", f"{self.address}/v1"

    def stats(self):
        with urllib.request.urlopen(f"{self.address}/stats") as reply:
            return json.load(reply)


@dataclass(frozen=True)
class StandIn:
    """A folder that holds a model with planted weaknesses. Any other must offer what this class uses of `stand_in/`."""

    folder: Path = STAND_IN

    @property
    def families(self):
        return self.folder / "families.toml"

    @contextlib.contextmanager
    def serve(self, seed, *flags):
        """Runs `serve.py`, which takes `--latency`, `--noisy` and `--rates`."""
        with subprocess.Popen(self.script("serve.py", seed, *flags), stdout=subprocess.PIPE, text=True) as server:
            try:
                if not (address := server.stdout.readline().strip()):
                    raise SystemExit(f"{self.folder / 'serve.py'} ended without printing its address.")
                yield Served(address)
            finally:
                server.kill()

    def score(self, seed, model, modes, *flags):
        """Gives what `score.py` makes of the modes: `recovered`, `mean_overlap`, `confirmed` and `false`."""
        command = self.script("score.py", seed, "--model", model, *flags)
        return json.loads(subprocess.check_output(command, input=json.dumps(modes), text=True))

    def world(self, seed):
        """Gives the `families` by name, and the weaknesses of the `models`."""
        return self._world_module().World(self.families, seed)

    def holds(self, rule, point):
        return bool(self._world_module().evaluate(rule, point))

    def script(self, name, seed, *flags):
        return [sys.executable, "-B", *map(str, (self.folder / name, "--seed", seed, *flags))]

    def _world_module(self):
        if str(self.folder) not in sys.path:
            sys.path.append(str(self.folder))
        return import_module("world")


def existing(text):
    """Parses an argument that must name a file or a folder."""
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def stand_in_folder(text):
    """Parses an argument that must name a stand-in."""
    if missing := [
        each for each in ("families.toml", "serve.py", "score.py", "world.py") if not Path(text, each).exists()
    ]:
        raise argparse.ArgumentTypeError(f"{text} is no stand-in, as it lacks {', '.join(missing)}")
    sys.dont_write_bytecode = True  # the folder is someone else's
    return StandIn(Path(text).resolve())


def options(doc):
    """Gives a parser whose help is a benchmark's docstring, as it is written."""
    return argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)


def stand_in_options(doc, last_seed=None):
    """Gives a parser with `--data` for the stand-in, and with `--seeds` if there is a last one."""
    parser = options(doc)
    about = "another stand-in, with the files and interface of tests/benchmarks/stand_in/"
    parser.add_argument(
        "--data", dest="stand_in", type=stand_in_folder, default=StandIn(), metavar="FOLDER", help=about
    )
    if last_seed:
        about = f"each plants other weaknesses (default: 1 {last_seed})"
        parser.add_argument("--seeds", type=int, nargs=2, default=[1, last_seed], metavar=("FIRST", "LAST"), help=about)
    return parser


def for_each_seed(work, seeds, jobs=1):
    """Gives the result of `work` for each seed from the first to the last."""
    with ThreadPoolExecutor(jobs) as pool:
        return list(pool.map(work, range(seeds[0], seeds[1] + 1)))


def print_table(header, rows):
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
