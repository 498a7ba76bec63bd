"""`workbench remedy`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output
from workbench.core.errors import WorkbenchError
from workbench.remedies import candidates
from workbench.remedies.remedy import Change, Remedy
from workbench.session import outputs, recipes
from workbench.store import modes, remedies, runs
from workbench.store.file import Store


def _own(context: object, option: object, typed: tuple[str, ...]) -> list[Change]:
    texts = [(options.text_or_file(context, option, each) or "").strip() for each in typed]
    given = (options.json_object(context, option, t) if t.startswith("{") else {"instruction": t} for t in texts if t)
    return [candidates.of_the_user(each) for each in given if each]


@click.command()
@options.session
@click.option("--mode", type=options.COUNT, metavar="ID", help="Search for a change that cures this mode.")
@click.option("--budget", type=options.COUNT, default=400, show_default=True, metavar="N", help="The target's calls.")
@click.option(
    "--try", "own", multiple=True, callback=_own, metavar="CHANGE",
    help="A change of your own: an instruction, @FILE, or a JSON object of settings.",
)  # fmt: skip
@click.option(
    "--only", multiple=True, type=click.Choice([*candidates.LEVERS, "own"]), metavar="LEVER", help="Try only these."
)
@click.option("--combine", multiple=True, type=options.COUNT, metavar="ID", help="Test these remedies together.")
@click.option("--show", type=options.COUNT, metavar="ID", help="Print a remedy's system prompt, messages and settings.")
@click.option("-o", "--output", "path", type=options.FILE, help="Save those as a .json file.")
@options.as_json
@options.calling
@options.model("generator")
def command(session: Path, show: int | None, path: Path | None, as_json: bool, **given: Any) -> None:
    """Search for a change to the target that cures a mode, and test it. With no options, list the remedies."""
    options.one_of(mode=given["mode"], combine=given["combine"], show=show)
    if path:
        outputs.checked(path, [".json"])
    run = _search(session, given) if given["mode"] or given["combine"] else None
    with Store.open(session, read_only=True) as store:
        found = [remedies.get(store, show)] if show else [e for e in remedies.every(store) if run in (None, e.run)]
        if as_json:
            listed = [recipes.record(store, each) for each in found]
            output.print_json(listed if not (show or run) else listed[0] if listed else {"id": None, "outcome": None})
        elif show:
            output.say(recipes.as_text(store, found[0]))
        elif found or not run:
            _print(session, found, is_new=bool(run))
        if path and found and (show or run) and found[0].outcome != "none":
            recipes.save(store, found[0], path)


def _search(session: Path, given: dict[str, Any]) -> int:
    from workbench.cli import running
    from workbench.findings import upkeep
    from workbench.runs.remedy import SeekRemedy, planning

    if len(given["combine"]) == 1:
        raise WorkbenchError("A combination needs two remedies or more.", "Repeat --combine for each.")
    with running.prepare_existing(session, given) as store:
        is_same = (run for run in runs.unfinished(store) if run.kind == SeekRemedy.name and run.state != "failed")
        if number := next(
            (r.id for r in is_same if r.spec["modes"] == [given["mode"]] and r.budget == given["budget"]), 0
        ):
            runs.update(store, number, state="queued")
        else:
            if not modes.every(store):
                upkeep.refresh(store)
            plan = (
                planning.for_combination(store, given["combine"], given["budget"])
                if given["combine"]
                else planning.for_mode(
                    store, modes.get(store, given["mode"]), given["budget"], given["own"], given["only"]
                )
            )
            output.note(plan.describe(store))
            number = SeekRemedy.plan(store, plan)
        running.execute(store, given["detach"], show=lambda *summaries: None)
    return number


def _print(session: Path, found: list[Remedy], is_new: bool) -> None:
    if not found:
        output.say("No remedy has been sought. `--mode ID` starts a search.")
    elif is_new:
        tried = found[0].figures["candidates"]
        output.table([list(tried[0]), *(list(each.values()) for each in tried)])
        output.say("")
    output.say(*(f"Remedy {e.id}, for mode {', '.join(map(str, e.modes))}: {e.outcome}. {e.summary}" for e in found))
    if is_new and found[-1].works:
        number = found[-1].id
        output.note(
            f"`workbench remedy {session} --show {number}` prints it, and `replay --remedy {number}` applies it."
        )
