"""What is kept for the user on this machine, outside any session: agreements, recent sessions and the app's place."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

import platformdirs

_RECENT = 30


def config_folder() -> Path:
    return platformdirs.user_config_path("workbench")


def state_folder() -> Path:
    return platformdirs.user_state_path("workbench")


def read(name: str, default: Any) -> Any:
    """A value from the state folder, or the default if it is missing, damaged or of another type."""
    try:
        value = json.loads((state_folder() / f"{name}.json").read_text())
    except (OSError, ValueError):
        return default
    return value if isinstance(value, type(default)) else default


def strings(name: str) -> list[str]:
    return [each for each in read(name, []) if isinstance(each, str)]


def write(name: str, value: Any) -> None:
    """Stores a value whole or not at all. A home that cannot be written costs only conveniences."""
    path = state_folder() / f"{name}.json"
    draft = path.with_suffix(f".{os.getpid()}")
    with contextlib.suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        draft.write_text(json.dumps(value))
        draft.replace(path)


def remember(session: Path) -> None:
    write("recent", list(dict.fromkeys([str(session.resolve()), *strings("recent")]))[:_RECENT])


def default_folder() -> Path:
    return Path("sessions") if Path("sessions").is_dir() else Path()


def recent() -> list[Path]:
    """The sessions used lately, then those in the default folder."""
    nearby = sorted(path.resolve() for path in default_folder().glob("*.db"))
    return [path for path in dict.fromkeys([*map(Path, strings("recent")), *nearby]) if path.is_file()]


def unused_path(stem: str) -> Path:
    names = (f"{stem}.db" if number == 1 else f"{stem}-{number}.db" for number in range(1, 10_000))
    return next(path for name in names if not (path := default_folder() / name).exists())
