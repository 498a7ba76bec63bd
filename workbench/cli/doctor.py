"""`workbench doctor`"""

from dataclasses import asdict
from typing import Any

import click

from workbench.app import doctor
from workbench.cli import options, output, requests
from workbench.models.doctor import Checkup
from workbench.session import setup


@click.command()
@options.model()
@options.as_json
def command(as_json: bool, **given: Any) -> None:
    machine, model = list(doctor.of_machine()), setup.changed(None, requests.changes_from(given).models["target"])
    if not as_json:
        _show("This machine", machine)
    served = doctor.of_model(model) if model else []
    if as_json:
        output.print_json({"machine": list(map(asdict, machine)), "model": list(map(asdict, served))})
    elif model:
        _show(model.model, served)
    else:
        output.note("Add --model to see what an endpoint supports, in seven small calls.")


def _show(title: str, found: list[Checkup]) -> None:
    output.say(title, *(f"  {'✓' if each.works else '✗'} {each.name:<17} {each.detail}".rstrip() for each in found))
