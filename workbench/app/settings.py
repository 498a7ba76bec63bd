"""Changes a session's models and limits, and agrees to what it would do on this machine."""

from collections.abc import Collection, Sequence
from pathlib import Path

from workbench.app.handle import OpenSession
from workbench.core.machine import agreements
from workbench.core.settings import Role
from workbench.session import setup, trust


def change(session: Path, changes: setup.Changes, needs: Collection[Role]) -> None:
    """Checks the changes, and stores them. The models in `needs` must be set afterwards."""
    setup.prepare(session, changes, needs).close()


def demands(session: OpenSession) -> list[str]:
    """What running the session would do that the user has not yet agreed to, each as a phrase."""
    return agreements.missing(trust.of_session(session.store))


def agree(shown: Sequence[str]) -> None:
    agreements.agree(shown)
