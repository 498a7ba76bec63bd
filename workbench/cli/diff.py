"""`workbench diff`"""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cli import options, output
from workbench.core.pairing import Paired
from workbench.store import results
from workbench.store.file import Store


@click.command()
@click.argument("a", type=options.FILE)
@click.argument("b", type=options.FILE)
@options.as_json
def command(a: Path, b: Path, as_json: bool) -> None:
    with Store.open(a, read_only=True) as first, Store.open(b, read_only=True) as second:
        before, after = results.outcomes(first), results.outcomes(second)
    paired = Paired.of((before[case][0], after[case][0]) for case in before if case in after)
    if as_json:
        output.print_json({"fixed": paired.fixed, "regressed": paired.regressed, "modes": []})
    else:
        output.say(str(paired))
