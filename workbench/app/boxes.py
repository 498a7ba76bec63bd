"""Maps a session's prompts as nested boxes, and looks into the map."""

from dataclasses import dataclass
from pathlib import Path

from workbench.app import work
from workbench.app.handle import OpenSession
from workbench.app.work import RunRequest
from workbench.core import events
from workbench.core.errors import WorkbenchError
from workbench.findings.boxes import box_maps, neighbours, storage
from workbench.report import box_map, files
from workbench.report.blocks import Heading
from workbench.runs.boxes import MapBoxes
from workbench.store.cases import filters, results
from workbench.store.disk import locks
from workbench.store.file import Store

SHIPPED = "shipped"  # in place of a file of heads, those that come with the package


@dataclass(frozen=True, kw_only=True)
class MapRequest(RunRequest):
    heads: str | None = None  # a file from `train-boxes`, or `SHIPPED`, to use from now on
    with_boxes: bool = False  # every prompt needs its box, which a compact copy of a session lacks


def mapped(request: MapRequest) -> OpenSession:
    """The session with a current map, for the caller to close. A read-only or busy file is copied to memory."""
    store = Store.open(request.session)
    if request.heads:
        store = _with_heads(store, None if request.heads == SHIPPED else Path(request.heads))
    if storage.stale(store) or (request.with_boxes and storage.unboxed(store)):
        if store.read_only or store.in_memory or locks.has_worker(store.path):
            return OpenSession(_built_in_memory(store))
        MapBoxes.plan(store)
        events.note(*work.execute_here(store, request).summaries)
    return OpenSession(store)


def _with_heads(store: Store, path: Path | None) -> Store:
    from workbench.boxes.heads import load  # here, since it loads PyTorch

    if path:
        load(path)
    store = store.scratch() if store.read_only else store
    storage.use_heads(store, path)
    return store


def _built_in_memory(store: Store) -> Store:
    from workbench.findings.boxes import building  # here, since it loads PyTorch

    return building.in_memory(store)


def in_memory(session: OpenSession) -> OpenSession:
    """A read-only copy of a read-only session, in which the map is up to date."""
    copy = _built_in_memory(session.store.in_memory_copy())
    copy.read_only = True
    return OpenSession(copy)


def queue(session: OpenSession) -> None:
    """Queues the making of the map."""
    MapBoxes.plan(session.store)


def maps(session: OpenSession, against: Path | None = None) -> list[box_maps.BoxMap]:
    """The map of each source, with another session's rates beside these if one is given."""
    other = None
    if against:
        with Store.open(against, read_only=True) as second:
            other = box_maps.failures(second)
    if not (found := box_maps.read(session.store, other)):
        raise WorkbenchError("The session has no cases to map.", "Take a baseline, or import some replies.")
    events.warn(*(note for each in found for note in each.notes))
    return found


def write(session: OpenSession, path: Path, against: Path | None = None) -> None:
    """Writes the map as a document."""
    blocks = Heading(session.path.name, 1), *box_map.section(maps(session, against), against.name if against else "")
    files.write(blocks, path, session.store)


def weak_node(session: OpenSession, name: str) -> box_maps.BoxNode:
    """The weak node that is named as `SOURCE/NODE` or by its number alone, if it can be promoted."""
    weak = [node for each in maps(session) for node in each.weak]
    if len(named := [node for node in weak if name in (node.key, str(node.at))]) != 1:
        choices = ", ".join(node.key for node in weak) or "none"
        raise WorkbenchError(f"{name} does not name one weak node.", f"The weak nodes are: {choices}.")
    if session.store.in_memory:
        raise WorkbenchError("The session is read-only or busy.", "Promote it in a copy, or once the run has ended.")
    return named[0]


def neighbours_of(session: OpenSession, wanted: str) -> list[neighbours.Neighbour] | None:
    """The more general and more specific forms of the case whose id starts like this. None until boxes are made."""
    store = session.store
    matched = list(results.at(store, filters.matching(store, filters.term("id", wanted), limit=2)).values())
    if len(matched) != 1:
        raise WorkbenchError(f"{wanted} does not name one case.", f"`workbench cases {store.path}` lists their ids.")
    return neighbours.of_case(store, matched[0].case)
