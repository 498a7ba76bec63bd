"""`workbench.Session`: read access from Python."""

from __future__ import annotations

import json
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, Self

from workbench.app import notebook, views
from workbench.app.cases import browsing
from workbench.app.handle import OpenSession
from workbench.app.modes import listing


def _plain(value: Any) -> Any:
    return json.loads(json.dumps(value, default=str))


class Session:
    """A session file, open for reading. Each method gives what the command of its name prints with `--json`."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._session = OpenSession.open(Path(path), read_only=True)

    @property
    def path(self) -> Path:
        return self._session.path

    def status(self) -> dict[str, Any]:
        return dict(_plain(views.status(self._session).as_json()))

    def cases(self, filter: str = "") -> list[dict[str, Any]]:
        """The cases, in input order. The filter is the app's, as in `verdict:fail family:dates`."""
        return [_plain(each) for each in browsing.as_records(self._session, filter)]

    def modes(self) -> list[dict[str, Any]]:
        """The modes, the most important first. Any that are missing or stale are computed in memory."""
        from workbench.app.modes import seeking

        with seeking.in_memory(self._session) as current:
            return list(_plain(listing.as_records(current)))

    def notebook(self) -> list[dict[str, Any]]:
        return [_plain(asdict(each)) for each in notebook.hypotheses(self._session)]

    def diff(self, other: Session | str | PathLike[str]) -> dict[str, Any]:
        """What changed from this session to the other."""
        from workbench.app.comparing import DiffRequest, diff_sessions

        request = DiffRequest(a=self.path, b=other.path if isinstance(other, Session) else Path(other), examples=0)
        return dict(_plain(diff_sessions(request).as_json()))

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
