"""`workbench trust`"""

from pathlib import Path

import click

from workbench.app import settings
from workbench.app.handle import OpenSession
from workbench.cli import options, output


@click.command()
@options.session
@click.option("--yes", is_flag=True, help="Agree without being asked.")
def command(session: Path, yes: bool) -> None:
    with OpenSession.open(session, read_only=True) as opened:
        demands = settings.demands(opened)
    if not demands:
        output.say("There is nothing new to agree to.")
        return
    output.say("Running this session would:", *(f"  {demand}" for demand in demands))
    if yes or click.confirm("Allow that on this machine?"):
        settings.agree(demands)
