"""The commands that made a session."""

import shlex
from collections.abc import Iterator

from workbench.core import addresses
from workbench.report.blocks import Block, Heading, Paragraph, Verbatim
from workbench.store import kept, runs, settings
from workbench.store.file import Store


def section(store: Store) -> Iterator[Block]:
    name = shlex.quote(store.path.name)
    yield Heading("Repeating it")
    if commands := kept.COMMANDS.get(store):
        yield Verbatim(addresses.made_public("\n".join(commands)), "The commands that were run on this session")
    if done := [f"{run.id}. {run.kind}, {run.started[:16]}: {run.summary or run.state}" for run in runs.every(store)]:
        yield Verbatim("\n".join(done), "Its runs, with those started in the app")
    again = f"workbench replay {name} again.db\nworkbench diff {name} again.db"
    if settings.model(store):
        yield Verbatim(again, "With the session file, this asks the same target again and retests every mode")
    yield Paragraph(f"The file opens in sqlite3, where the view named results lists every case of {name}.", muted=True)
