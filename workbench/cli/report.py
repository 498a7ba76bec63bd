"""`workbench report`"""

from pathlib import Path

import click

from workbench.cli import options, output
from workbench.report import contents
from workbench.session import redaction


@click.command()
@options.session
@click.option("-o", "--output", "path", type=options.FILE, required=True, help="The report: .html or .md.")
@options.redact
def command(session: Path, path: Path, redact: list[str]) -> None:
    contents.write(session, path, mask := redaction.mask_of(redact))
    output.note(f"Wrote {path}.")
    output.warn(*(mask.notes if mask else ()))
