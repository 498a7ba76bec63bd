"""Shows how a session's data sets were read, and accepts a reading that is in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.app.logs import preview
from workbench.core import events
from workbench.core.errors import WorkbenchError
from workbench.findings.readings import accept
from workbench.logs.reading import Reading
from workbench.session import notes
from workbench.store import readings
from workbench.store.file import Store


@dataclass(frozen=True, kw_only=True)
class ReadingsRequest:
    session: Path
    source: str | None = None  # one data set; by default, all
    accepts: bool = False  # hold every reading that is in doubt to be right
    save_mapping: Path | None = None


@dataclass(frozen=True)
class Readings:
    by_source: Mapping[str, Reading]
    cautions: Sequence[str]


def review(request: ReadingsRequest) -> Readings:
    """The session's readings, after accepting or saving them if that is asked for."""
    with Store.open(request.session, read_only=not request.accepts) as store:
        if request.accepts:
            events.note(f"Accepted: {', '.join(accept(store)) or 'nothing, as no reading is in doubt'}.")
        every, cautions = readings.every(store), notes.on_doubts(store)
    shown = {name: each for name, each in every.items() if request.source in (None, name)}
    if not shown or (request.save_mapping and len(shown) > 1):
        hint = (
            f"Name one of its data sets: {', '.join(every)}." if every else "`import` makes one, and so does `recheck`."
        )
        raise WorkbenchError(f"{request.session} has {len(shown) or 'no such'} readings.", hint)
    if request.save_mapping:
        preview.save_mapping(next(iter(shown.values())), request.save_mapping, inputs=[request.session])
    return Readings(shown, cautions)
