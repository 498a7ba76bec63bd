"""`workbench export`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output
from workbench.session import redaction
from workbench.session.export import export
from workbench.store.file import Store


@click.command()
@options.session
@click.option("-o", "--output", "path", type=options.FILE, required=True, help="The file: .jsonl, .csv or .db.")
@click.option("--filter", "wanted", default="", help="As in the app: 'verdict:fail family:dates -tag:seen'.")
@click.option("--mode", type=options.COUNT, metavar="ID", help="Only the cases inside this mode.")
@click.option("--draws", type=options.COUNT, metavar="N", help="Write N new cases from inside the mode instead.")
@click.option(
    "--test-share", type=click.FloatRange(0, 1, True, True), metavar="S", help="Keep this share apart, in NAME.test."
)
@click.option("--training", is_flag=True, help="Write each case as chat messages that end in the right answer.")
@options.redact
def command(
    session: Path, path: Path, wanted: str, mode: int | None, draws: int | None, redact: list[str], **more: Any
) -> None:
    options.one_of(filter=wanted or None, draws=draws)
    mask = redaction.mask_of(redact)
    with Store.open(session, read_only=True) as store:
        output.note(export(store, path, wanted, mode or 0, draws or 0, mask, **more))
    output.warn(*(mask.notes if mask else ()))
