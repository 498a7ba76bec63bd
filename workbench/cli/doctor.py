"""`workbench doctor`"""

import asyncio
import shutil
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from workbench import sandbox
from workbench.cli import options, output
from workbench.core.settings import DEFAULT_ENCODER, ModelSettings, RunSettings
from workbench.models import connect
from workbench.models.doctor import Found, examine
from workbench.session import setup
from workbench.store import locks

_OLDEST_SQLITE = 3, 34
_EXTRAS = {"Parquet files": ("pyarrow", "pyarrow"), "--cluster": ("distributed", "'dask[distributed]'")}


@click.command()
@options.model()
@options.as_json
def command(as_json: bool, **given: Any) -> None:
    machine, model = list(_of_the_machine()), setup.changed(None, options.changes_from(given).models["target"])
    if not as_json:
        _show("This machine", machine)
    served = asyncio.run(_of_the_model(model)) if model else []
    if as_json:
        output.print_json({"machine": list(map(asdict, machine)), "model": list(map(asdict, served))})
    elif model:
        _show(model.model, served)
    else:
        output.note("Add --model to see what an endpoint supports, in seven small calls.")


def _show(title: str, found: list[Found]) -> None:
    output.say(title, *(f"  {'✓' if each.works else '✗'} {each.name:<17} {each.detail}".rstrip() for each in found))


async def _of_the_model(model: ModelSettings) -> list[Found]:
    connect.ensure_available(model)
    return [each async for each in examine(model, RunSettings(patience=10), output.warn)]


def _of_the_machine() -> Iterator[Found]:
    from huggingface_hub import try_to_load_from_cache

    is_recent = sqlite3.sqlite_version_info >= _OLDEST_SQLITE
    yield Found("SQLite", is_recent, sqlite3.sqlite_version + ("" if is_recent else "; 3.34 is the oldest that works"))
    try:
        yield Found("sandbox", sandbox.run("1 + 1") == 2)
    except (sandbox.SandboxError, OSError, RuntimeError) as error:
        yield Found("sandbox", False, f"families and rules need it: {error}")
    is_local = not locks.on_network(Path.cwd() / "session.db")
    yield Found("local disk", is_local, "" if is_local else "a session in this folder uses a slower journal")
    has_encoder = isinstance(try_to_load_from_cache(DEFAULT_ENCODER, "model.safetensors"), str)
    yield Found("sentence encoder", has_encoder, "" if has_encoder else "it downloads on first use; or give --encoder")
    has_bubblewrap = bool(shutil.which("bwrap"))
    yield Found("--cpython", has_bubblewrap, "" if has_bubblewrap else "install bubblewrap")
    for name, (module, package) in _EXTRAS.items():
        yield Found(name, bool(find_spec(module)), "" if find_spec(module) else f"pip install {package}")
