"""`workbench cases`"""

from pathlib import Path

import click

from workbench.cli import options, output
from workbench.core.records import as_text
from workbench.session import records
from workbench.store.file import Store


@click.command()
@options.session
@click.option("--filter", "wanted", default="", help="As in the app: 'verdict:fail family:dates -tag:seen'.")
@click.option("--limit", type=options.COUNT, metavar="N", help="Show the first N.")
@options.as_json
def command(session: Path, wanted: str, limit: int | None, as_json: bool) -> None:
    with Store.open(session, read_only=True) as store:
        if as_json:
            output.print_json(list(records.case_records(store, wanted, limit or -1)))
            return
        rows = [
            (
                r.case.id,
                r.verdict,
                r.case.prompt,
                as_text(r.case.reference),
                r.checked.extracted or r.reply.text,
                r.checked.symptom or "",
            )
            for r in records.matching(store, wanted, limit or -1)
        ]
    output.table([("id", "verdict", "prompt", "reference", "answer", "symptom"), *rows])
