"""`workbench trust`"""

from pathlib import Path

import click

from workbench.cli import options, output
from workbench.core import agreements
from workbench.session import trust
from workbench.store.file import Store


@click.command()
@options.session
@click.option("--yes", is_flag=True, help="Agree without being asked.")
def command(session: Path, yes: bool) -> None:
    with Store.open(session, read_only=True) as store:
        demands = agreements.missing(trust.of_session(store))
    if not demands:
        output.say("There is nothing new to agree to.")
        return
    output.say("Running this session would:", *(f"  {demand}" for demand in demands))
    if yes or click.confirm("Allow that on this machine?"):
        agreements.agree(demands)
