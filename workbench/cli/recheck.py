"""`workbench recheck`"""

from typing import Any

import click

from workbench.app.logs.importing import recheck
from workbench.app.work import RunRequest
from workbench.cli import options, requests
from workbench.cli.import_ import print_checked


def request(**given: Any) -> RunRequest:
    return RunRequest(**requests.for_run(given))


action = recheck


@click.command()
@options.session
@options.checking
@options.running
def command(**given: Any) -> None:
    if checked := recheck(request(**given)):
        print_checked(checked)
