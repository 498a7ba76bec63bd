"""Probes the target: from scratch, around one case, in one dimension of its profile, or with more calls."""

from dataclasses import dataclass
from pathlib import Path

from workbench.app import work
from workbench.app.asking import inputs
from workbench.app.asking.inputs import InputsRequest
from workbench.app.handle import OpenSession
from workbench.app.modes import listing
from workbench.app.work import Worked
from workbench.core.errors import WorkbenchError
from workbench.core.profile import Dimension, Profile
from workbench.core.records import Case
from workbench.core.text import one_line
from workbench.generate.documents import read_documents
from workbench.runs.engine import control
from workbench.runs.inputs import Inputs
from workbench.runs.probe import Probe, Strategy
from workbench.store import runs
from workbench.store.generation import Documents


@dataclass(frozen=True, kw_only=True)
class ProbeRequest(InputsRequest):
    budget: int  # the target's replies, confirmation included
    strategy: Strategy = "mcts"
    topic: str | None = None  # a description from which the generator writes cases
    knowledge: Path | None = None  # a folder of documents for the generator to quote
    uses_generator: bool = True  # if the session has one
    specific_first: bool = False


@dataclass(frozen=True)
class ProbeResult(Worked):
    modes: listing.ModeList


def probe(request: ProbeRequest) -> ProbeResult | None:
    """Searches for failures, and then finds and confirms modes."""
    if request.topic is not None and not request.topic.strip():
        raise WorkbenchError("The topic is empty.", 'Describe it, as in --topic "interest on loans".')
    read, documents = inputs.read(request), read_documents(request.knowledge) if request.knowledge else {}
    generates = request.topic or request.knowledge or request.changes.models.get("generator")
    if generates and not (request.uses_generator and (request.topic or read.data or request.session.exists())):
        raise WorkbenchError(
            "The generator has nothing to start from.", "Give --data or --topic, without --no-generator."
        )
    with work.prepare(request, ["target", "generator"] if generates else ["target"]) as store:
        for name, passages in documents.items():
            Documents(store).put(name, passages)
        topic = request.topic and one_line(request.topic, 300)
        Probe.plan(store, read, request.budget, request.strategy, topic, request.uses_generator, request.specific_first)
        worked = work.execute(store, request)
        return ProbeResult(worked.summaries, listing.listed(OpenSession(store))) if worked else None


def add_calls(session: OpenSession, budget: int) -> None:
    """Gives the unfinished probe more calls, or else queues a probe of all that the session holds."""
    if not control.add_budget(session.store, budget):
        Probe.plan(session.store, Inputs(), budget)
    elif not session.has_worker():
        control.requeue(session.store)


def redirect_to(session: OpenSession, case: Case) -> bool:
    """Has the probe that is at work look around a case. False unless one is searching that case's source."""
    if case.source == "edited":
        raise WorkbenchError("An edited case has no neighbours.", "Enter leads to the case that it was made from.")
    run = runs.latest(session.store)
    return bool(run and session.has_worker() and Probe.look_around(session.store, run, case))


def around(session: OpenSession, budget: int, case: Case) -> None:
    """Queues a probe that starts from a case."""
    Probe.plan_sources(session.store, [case.source], budget, around=case.id)


def in_dimension(session: OpenSession, budget: int, dimension: Dimension, profile: Profile) -> None:
    """Queues a probe of one dimension of the session's profile."""
    Probe.plan_dimension(session.store, dimension, profile, budget)
