"""`workbench probe`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.cli.modes import print_modes
from workbench.core.errors import WorkbenchError
from workbench.core.settings import Role
from workbench.core.text import one_line
from workbench.generate.documents import read_documents
from workbench.runs.inputs import Inputs
from workbench.runs.probe import Probe
from workbench.session import notes, setup
from workbench.store.generation import Documents


@click.command()
@options.session
@click.option(
    "--budget", type=options.COUNT, required=True, metavar="N", help="The target's replies, confirmation included."
)
@options.family
@options.data
@click.option("--topic", help="Start from a description, with no data set. It needs a generator.")
@click.option(
    "--strategy", type=click.Choice(["mcts", "random"]), default="mcts", help="random draws uniformly, to compare."
)
@click.option("--specific-first", is_flag=True, help="Ask a data set's most constrained prompts first.")
@options.model("generator")
@click.option("--knowledge", "folder", type=options.FILE, metavar="DIR", help="Documents for the generator to quote.")
@click.option("--no-generator", is_flag=True, help="Do without the session's generator this time.")
@options.reading
@options.columns
@options.calling
def command(
    session: Path, budget: int, topic: str | None, folder: Path | None, no_generator: bool, **given: Any
) -> None:
    if topic is not None and not topic.strip():
        raise WorkbenchError("The topic is empty.", 'Describe it, as in --topic "interest on loans".')
    inputs = Inputs.read(given["data"], given["family"], options.given_from(given, session))
    changes, documents = options.changes_from(given), read_documents(folder) if folder else {}
    running.announce(inputs, changes, session)
    needs: list[Role] = ["target", "generator"] if topic or folder or changes.models["generator"] else ["target"]
    if "generator" in needs and (no_generator or not (topic or inputs.data or session.exists())):
        raise WorkbenchError(
            "The generator has nothing to start from.", "Give --data or --topic, without --no-generator."
        )
    with setup.prepare(session, changes, needs) as store:
        for name, passages in documents.items():
            Documents(store).put(name, passages)
        topic = topic and one_line(topic, 300)
        Probe.plan(store, inputs, budget, given["strategy"], topic, not no_generator, given["specific_first"])
        if running.execute(store, given["detach"]):
            print_modes(store)
            output.note(*notes.on_groups(store), *notes.on_columns(store))
