"""Says what this machine lacks, and what a model's endpoint supports."""

import asyncio
import shutil
import sqlite3
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from workbench import sandbox
from workbench.core import events
from workbench.core.settings import DEFAULT_ENCODER, ModelSettings, RunSettings
from workbench.models import connect
from workbench.models.doctor import Checkup, examine
from workbench.store.disk import locks

_OLDEST_SQLITE = 3, 34


_EXTRAS = {"Parquet files": ("pyarrow", "pyarrow"), "--cluster": ("distributed", "'dask[distributed]'")}


def of_model(model: ModelSettings) -> list[Checkup]:
    """Tries the model's endpoint, in a few small calls."""

    async def examined() -> list[Checkup]:
        return [each async for each in examine(model, RunSettings(patience=10), events.warn)]

    connect.ensure_available(model)
    return asyncio.run(examined())


def of_machine() -> Iterator[Checkup]:
    from huggingface_hub import try_to_load_from_cache

    is_recent = sqlite3.sqlite_version_info >= _OLDEST_SQLITE
    yield Checkup(
        "SQLite", is_recent, sqlite3.sqlite_version + ("" if is_recent else "; 3.34 is the oldest that works")
    )
    try:
        yield Checkup("sandbox", sandbox.run("1 + 1") == 2)
    except (sandbox.SandboxError, OSError, RuntimeError) as error:
        yield Checkup("sandbox", False, f"families and rules need it: {error}")
    is_local = not locks.on_network(Path.cwd() / "session.db")
    yield Checkup("local disk", is_local, "" if is_local else "a session in this folder uses a slower journal")
    has_encoder = isinstance(try_to_load_from_cache(DEFAULT_ENCODER, "model.safetensors"), str)
    yield Checkup(
        "sentence encoder", has_encoder, "" if has_encoder else "it downloads on first use; or give --encoder"
    )
    has_bubblewrap = bool(shutil.which("bwrap"))
    yield Checkup("--cpython", has_bubblewrap, "" if has_bubblewrap else "install bubblewrap")
    for name, (module, package) in _EXTRAS.items():
        yield Checkup(name, bool(find_spec(module)), "" if find_spec(module) else f"pip install {package}")
