"""Draws up a reliability profile."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from workbench.app import work
from workbench.app.asking import inputs
from workbench.app.asking.inputs import Guidance, InputsRequest
from workbench.app.work import Worked
from workbench.core.profile import Profile, Sampled
from workbench.runs.assess import SAMPLES, Assess
from workbench.store import kept, profiles

CALLS_A_PROBE = 1 + SAMPLES


@dataclass(frozen=True, kw_only=True)
class AssessRequest(InputsRequest):
    probes: int = 100
    domains: Sequence[str] = ()  # packs to add to the built-in pool
    guidance: Guidance = field(default_factory=Guidance)


@dataclass(frozen=True)
class Assessment(Worked):
    profile: Profile | None
    estimate: Sampled | None


def assess(request: AssessRequest) -> Assessment | None:
    """Asks a chosen few probes several times each."""
    read = inputs.read(request)
    choosing = inputs.choosing(request.probes, request.guidance, read)
    with work.prepare(request) as store:
        Assess.plan(store, read, choosing, request.domains)
        worked = work.execute(store, request)
        return Assessment(worked.summaries, profiles.read(store), kept.ESTIMATE.get(store)) if worked else None
