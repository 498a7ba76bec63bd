"""`workbench diff`"""

from pathlib import Path
from typing import Any

import click

from workbench.app.comparing import DiffRequest, diff_sessions
from workbench.cli import documents, options, output
from workbench.compare import gate
from workbench.report import markdown


@click.command()
@click.argument("a", type=options.FILE)
@click.argument("b", type=options.FILE, required=False)
@options.runs
@click.option("--check", is_flag=True, help="Exit 1 on a significant regression, and 2 if it cannot tell.")
@click.option(
    "--min-overlap",
    type=click.FloatRange(0, 1),
    default=gate.MIN_OVERLAP,
    show_default=True,
    metavar="SHARE",
    help="How much of A's cases --check needs B to hold.",
)
@click.option("--max-regressions", type=click.IntRange(0), metavar="N", help="Exit 1 if more cases stopped passing.")
@click.option(
    "--min-right", type=click.FloatRange(0, 1), metavar="SHARE", help="Exit 1 if less of B's baseline is right."
)
@click.option("--must-pass", multiple=True, metavar="FILTER", help="Exit 1 unless B passes every case that matches.")
@click.option("--examples", type=click.IntRange(0), default=3, metavar="N", help="Cases to show of each kind.")
@click.option("--markdown", "as_markdown", is_flag=True, help="Print a summary fit for a pull request.")
@click.option("-o", "--output", "path", type=options.FILE, help="Also write the summary, as .md or .html.")
@options.as_json
def command(check: bool, min_overlap: float, as_markdown: bool, path: Path | None, as_json: bool, **given: Any) -> None:
    """Show what changed from the session A to the session B, or between two runs of A."""
    options.one_of(json=as_json, markdown=as_markdown)
    limits = gate.Limits(*(given.pop(name) for name in ("max_regressions", "min_right", "must_pass")))
    found = diff_sessions(DiffRequest(**given, limits=limits, min_overlap=min_overlap if check else None, output=path))
    with output.while_read():  # a reader that leaves early must not change the gate's answer
        if as_json:
            output.print_json(found.as_json())
        elif as_markdown:
            click.echo(markdown.written(found.with_warnings), nl=False)
        else:
            documents.show(found.summary)
    if found.broken or (check and found.diff.regressions):
        click.get_current_context().exit(1)
    if found.shortfall:
        raise found.shortfall
