"""`workbench cases`"""

from pathlib import Path

import click

from workbench.app.cases import browsing
from workbench.app.handle import OpenSession
from workbench.cli import options, output
from workbench.core.records import Result, as_text

_HEADER = "id", "verdict", "prompt", "reference", "answer", "symptom"


@click.command()
@options.session
@click.option("--filter", "wanted", default="", help="As in the app: 'verdict:fail family:dates -tag:seen'.")
@click.option("--limit", type=options.COUNT, metavar="N", help="Show the first N.")
@options.as_json
def command(session: Path, wanted: str, limit: int | None, as_json: bool) -> None:
    with OpenSession.open(session, read_only=True) as opened:
        if as_json:
            output.print_json(list(browsing.as_records(opened, wanted, limit)))
        else:
            output.table([_HEADER, *map(_row, browsing.listed(opened, wanted, limit))])


def _row(result: Result) -> tuple[str, ...]:
    case, checked = result.case, result.checked
    return (
        case.id,
        result.verdict,
        case.prompt,
        as_text(case.reference),
        checked.extracted or result.reply.text,
        checked.symptom or "",
    )
