"""`workbench resume`"""

from typing import Any

import click

from workbench.app.work import RunRequest, resume
from workbench.cli import options, output, requests


def request(**given: Any) -> RunRequest:
    return RunRequest(**requests.for_run(given))


action = resume


@click.command()
@options.session
@options.calling
@options.model("generator")
def command(**given: Any) -> None:
    if worked := resume(request(**given)):
        output.say(*worked.summaries)
