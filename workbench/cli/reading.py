"""`workbench reading`"""

from dataclasses import asdict
from pathlib import Path

import click

from workbench.cli import options, output
from workbench.core.errors import WorkbenchError
from workbench.findings.readings import accept
from workbench.session import importing, notes
from workbench.store import readings
from workbench.store.file import Store


@click.command()
@options.session
@click.argument("source", required=False)
@click.option("--accept", "accepts", is_flag=True, help="Hold a reading that is in doubt to be right.")
@options.save_mapping
@options.as_json
def command(session: Path, source: str | None, accepts: bool, save_mapping: Path | None, as_json: bool) -> None:
    with Store.open(session, read_only=not accepts) as store:
        if accepts:
            output.note(f"Accepted: {', '.join(accept(store)) or 'nothing, as no reading is in doubt'}.")
        every, cautions = readings.every(store), notes.on_doubts(store)
    shown = {name: each for name, each in every.items() if source in (None, name)}
    if not shown or (save_mapping and len(shown) > 1):
        hint = (
            f"Name one of its data sets: {', '.join(every)}." if every else "`import` makes one, and so does `recheck`."
        )
        raise WorkbenchError(f"{session} has {len(shown) or 'no such'} readings.", hint)
    if save_mapping:
        importing.save_mapping(next(iter(shown.values())), save_mapping, inputs=[session])
    if as_json:
        parts = {name: {"mapping": each.mapping.dump(), "grading": each.grading.dump()} for name, each in shown.items()}
        output.print_json([{"source": name, **asdict(each), **parts[name]} for name, each in shown.items()])
        return
    output.say(*cautions)
    for name, each in shown.items():
        output.say(f"{name}: {each}")
        rows = [(role, ", ".join(each.mapping.paths(role))) for role in dict.fromkeys(each.mapping.roles.values())]
        output.table([*reversed(rows), *([("leaks", ", ".join(each.mapping.leaks))] if each.mapping.leaks else [])])
