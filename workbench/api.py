"""`workbench.Session`: read access from Python."""

from __future__ import annotations

import json
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, Self

from workbench.session import records, status
from workbench.store import notebook
from workbench.store.file import Store


def _plain(value: Any) -> Any:
    return json.loads(json.dumps(value, default=str))


class Session:
    """A session file, open for reading. Each method gives what the command of its name prints with `--json`."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._store = Store.open(Path(path), read_only=True)

    @property
    def path(self) -> Path:
        return self._store.path

    def status(self) -> dict[str, Any]:
        return dict(_plain(status.status(self._store).as_json()))

    def cases(self, filter: str = "") -> list[dict[str, Any]]:
        """The cases, in input order. The filter is the app's, as in `verdict:fail family:dates`."""
        return [_plain(each) for each in records.case_records(self._store, filter)]

    def modes(self) -> list[dict[str, Any]]:
        """The modes, the most important first. Any that are missing or stale are computed in memory."""
        from workbench.findings import upkeep

        with upkeep.up_to_date(self._store.twin()) as store:
            return list(_plain(records.mode_records(store)))

    def notebook(self) -> list[dict[str, Any]]:
        return [_plain(asdict(each)) for each in notebook.hypotheses(self._store)]

    def diff(self, other: Session | str | PathLike[str]) -> dict[str, Any]:
        """What changed from this session to the other."""
        from workbench.diff import compare, sides

        with sides.opened(self.path, other.path if isinstance(other, Session) else Path(other)) as both:
            return dict(_plain(compare.compare(*both).as_json()))

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
