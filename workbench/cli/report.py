"""`workbench report`"""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli import options, output
from workbench.session import outputs, redaction
from workbench.session.modes import up_to_date
from workbench.session.report.contents import report
from workbench.store.file import Store


@click.command()
@options.session
@click.option("-o", "--output", "path", type=options.FILE, required=True, help="The report: .html or .md.")
@options.redact
def command(session: Path, path: Path, redact: list[str]) -> None:
    mask = redaction.mask_of(redact)
    outputs.checked(path, outputs.DOCUMENTS)
    with up_to_date(Store.open(session, read_only=True)) as store:
        outputs.write_document(report(redaction.masked_copy(store, mask) if mask else store), path)
    output.note(f"Wrote {path}.")
