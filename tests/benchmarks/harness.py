"""What the benchmarks share: the command line, the planted server, and Markdown tables."""

import contextlib
import json
import subprocess
import sys
import urllib.request


def workbench(*arguments, ok=(0,)):
    done = subprocess.run([sys.executable, "-m", "workbench", *map(str, arguments)], capture_output=True, text=True)
    if done.returncode not in ok:
        raise SystemExit(f"workbench {arguments} exited {done.returncode}:\n{done.stderr}")
    return done


def workbench_json(*arguments):
    return json.loads(workbench(*arguments, "--json").stdout)


@contextlib.contextmanager
def planted_server(folder, seed, *flags):
    """Gives the server's address."""
    command = [sys.executable, "-B", folder / "serve.py", "--seed", str(seed), *map(str, flags)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.kill()


def planted_world(folder, seed):
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(folder))
    from world import World

    return World(folder / "families.toml", seed)


def served(address):
    with urllib.request.urlopen(f"{address}/stats") as reply:
        return json.load(reply)


def print_table(header, rows):
    print("|", " | ".join(header), "|")
    print("|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
