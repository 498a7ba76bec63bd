"""Puts a session's cases and modes to another target."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.app import work
from workbench.app.work import RunRequest, Worked
from workbench.runs.replay import Replay


@dataclass(frozen=True, kw_only=True)
class ReplayRequest(RunRequest):
    """Its `session` is the new one. Settings that its `changes` leave alone are inherited."""

    old: Path
    budget: int | None = None  # by default, all that it takes
    remedies: Sequence[int] = ()  # the old session's, to apply to the target


def replay(request: ReplayRequest) -> Worked | None:
    with Replay.start(request.old, request.session, request.changes, request.budget, request.remedies) as store:
        return work.execute(store, request)
