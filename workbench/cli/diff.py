"""`workbench diff`"""

from pathlib import Path

import click

from workbench.cli import documents, options, output
from workbench.core import progress
from workbench.core.errors import WorkbenchError
from workbench.diff import gate, sides
from workbench.diff.compare import compare
from workbench.report import files, markdown
from workbench.report.blocks import Block, Heading, Paragraph
from workbench.report.diff_summary import summary
from workbench.session import outputs
from workbench.store.file import Store


@click.command()
@click.argument("a", type=options.FILE)
@click.argument("b", type=options.FILE, required=False)
@options.runs
@click.option("--check", is_flag=True, help="Exit 1 on a significant regression, and 2 with too little to compare.")
@click.option(
    "--min-overlap",
    type=click.FloatRange(0, 1),
    default=gate.MIN_OVERLAP,
    show_default=True,
    metavar="SHARE",
    help="How much of A's cases --check needs B to hold.",
)
@click.option("--examples", type=click.IntRange(0), default=3, metavar="N", help="Cases to show of each kind.")
@click.option("--markdown", "as_markdown", is_flag=True, help="Print a summary fit for a pull request.")
@click.option("-o", "--output", "path", type=options.FILE, help="Also write the summary, as .md or .html.")
@options.as_json
def command(
    a: Path,
    b: Path | None,
    runs: tuple[int, int] | None,
    check: bool,
    min_overlap: float,
    examples: int,
    as_markdown: bool,
    path: Path | None,
    as_json: bool,
) -> None:
    """Show what changed from the session A to the session B, or between two runs of A."""
    options.one_of(json=as_json, markdown=as_markdown)
    if not b and not runs:
        raise WorkbenchError("There is only one session to compare.", "Give a second, or two of its runs: --runs 1 2.")
    if path:
        outputs.checked(path, files.SUFFIXES)
    with progress.task("Comparing", 4) as task, sides.opened(a, b or a, runs) as both:
        task.advance()
        diff = compare(*both)
        task.advance(2)
        blocks: list[Block] = [Heading(f"{diff.a.name} → {diff.b.name}", 1), *summary(diff, examples)]
        shortfall = gate.shortfall(diff, min_overlap) if check else None
    output.warn(*diff.warnings)
    warned = [*blocks[:3], *(Paragraph(f"Warning: {each}") for each in diff.warnings), *blocks[3:]]
    if path:
        with Store.open(a, read_only=True) as first, Store.open(b or a, read_only=True) as second:
            files.write(warned, path, first, second)
    with output.while_read():  # a reader that leaves early must not change the gate's answer
        if as_json:
            output.print_json(diff.as_json())
        elif as_markdown:
            click.echo(markdown.written(warned), nl=False)
        else:
            documents.show(blocks)
    if check and diff.regressions:
        click.get_current_context().exit(1)
    if shortfall:
        raise shortfall
