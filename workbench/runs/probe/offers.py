"""Counts what the generator offers, and what comes of it, so that a useless one is set aside."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from workbench.core.text import one_line
from workbench.generate.generator import Generator, Rejected
from workbench.generate.singles import Single
from workbench.runs.engine.job import Job
from workbench.store import generation

T = TypeVar("T")
HOPELESS = 8  # useless offers in a row
_UNBACKED = Rejected("unbacked", "Its answer has neither code nor a quote behind it.")


class Offers:
    def __init__(self, job: Job) -> None:
        self._job, self._model = job, job.helper("generator")
        self.library = generation.Documents(job.store) or None
        self.turn = sum(len(generation.tried(job.store, kind)) for kind in ("family", "macro", "micro"))
        self.calls = self.accepted = self.useless_in_a_row = 0
        self.last_rejection = ""

    @property
    def are_hopeful(self) -> bool:
        return self.useless_in_a_row < 2 * HOPELESS

    async def attempt(self, kind: str, parent: str | None, make: Callable[[Generator], Awaitable[T]]) -> T | None:
        """What `make` gets from the generator, or None if its offer is rejected."""
        self.turn += 1
        generator = Generator(self._model, self.library, self.turn)
        try:
            made = await make(generator)
        except Rejected as rejection:
            self._record(kind, parent, rejection)
            return None
        finally:
            self.calls += generator.calls
        self._record(kind, parent, _UNBACKED if isinstance(made, Single) and not made.is_backed else None)
        return made

    def _record(self, kind: str, parent: str | None, rejection: Rejected | None) -> None:
        generation.record(self._job.store, kind, parent, rejection.kind if rejection else None)
        self.accepted += not rejection
        self.useless_in_a_row = self.useless_in_a_row + 1 if rejection else 0
        self.last_rejection = one_line(str(rejection), 200) if rejection else ""
        if self.useless_in_a_row == 2 * HOPELESS:
            self._job.clients.warn(
                f"The generator was set aside after {2 * HOPELESS} useless offers in a row. "
                f"The last: {self.last_rejection}"
            )
