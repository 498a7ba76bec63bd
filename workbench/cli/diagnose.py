"""`workbench diagnose`"""

import textwrap
from pathlib import Path
from typing import Any

import click

from workbench.app.asking.diagnose import DiagnoseRequest, diagnose, diagnosis, diagnosis_records
from workbench.app.handle import OpenSession
from workbench.cli import options, output, requests


def request(budget: int, **given: Any) -> DiagnoseRequest:
    return DiagnoseRequest(**requests.for_inputs(given), budget=budget)


action = diagnose


@click.command()
@options.session
@options.data
@options.family
@click.option("--budget", type=options.COUNT, required=True, metavar="N", help="The target's calls, in all.")
@options.model("generator")
@options.reading
@options.columns
@options.as_json
@options.calling
def command(as_json: bool, **given: Any) -> None:
    if not (worked := diagnose(request(**given))):
        return
    output.note(*worked.summaries)
    if as_json:
        with OpenSession.open(given["session"], read_only=True) as session:
            output.print_json(diagnosis_records(session))
    else:
        print_findings(given["session"])


def print_findings(path: Path) -> None:
    with OpenSession.open(path, read_only=True) as session:
        found = diagnosis(session)
    output.say("", *found.cautions, f"Baseline: {found.baseline}.")
    for each in found.findings:
        output.say("", f"Mode {each.mode.id}")
        for name, text in each.sentences.items():
            output.say(textwrap.fill(text, 110, initial_indent=f"  {name:<8}", subsequent_indent=" " * 10))
    output.say("", *([] if found.findings else ["No mode was confirmed."]), *found.on_failures)
    if found.candidates:
        output.say(f"Candidates that more cases could test: {found.candidates}. `workbench modes {path}` lists them.")
