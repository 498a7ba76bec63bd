"""What every kind of run is, and how a stored run finds its kind."""

from __future__ import annotations

import pkgutil
from abc import abstractmethod
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Run
from workbench.core.records import digest
from workbench.core.spec import Spec
from workbench.runs.engine.job import Job
from workbench.store import runs
from workbench.store.disk import locks
from workbench.store.file import Store

_KINDS: dict[str, type[RunKind]] = {}


class RunKind(Spec):
    """A kind of run, whose fields are its spec. A subclass with a `name`, anywhere in `runs/`, is a new kind."""

    name: ClassVar[str] = ""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if cls.name:
            _KINDS[cls.name] = cls

    @classmethod
    def plan(cls, store: Store, *given: Any, **named: Any) -> int:
        """Stores all that the run needs, and queues it. A kind with more to do than that takes arguments of its own."""
        return cls(*given, **named).submit(store)

    @abstractmethod
    async def run(self, job: Job) -> str:
        """Does the work, and sums it up. After a pause it is called again, and gets its stored replies for nothing."""

    def submit(self, store: Store, budget: int = 0) -> int:
        """Queues a run, and gives its id. The same spec, given after a pause or a crash, carries on with its run."""
        with store.writing():
            for run in runs.unfinished(store):
                if (
                    run.kind == self.name
                    and digest(run.spec) == digest(self.dump())
                    and not locks.has_worker(store.path)
                ):
                    runs.update(store, run.id, state="queued")
                    return run.id
            return runs.add(store, self.name, self.dump(), budget)


def spec_of(run: Run) -> RunKind:
    """A stored run's spec. The module that is named after its kind is tried first, so that no other need be loaded."""
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parents[1])])]
    for name in sorted(names, key=lambda name: not name.rstrip("_").endswith(run.kind)):
        import_module(f"workbench.runs.{name}")
        if run.kind in _KINDS:
            return _KINDS[run.kind].load(run.spec)
    raise WorkbenchError(f"Run {run.id} is of an unknown kind, {run.kind!r}.", "Upgrade workbench.")
