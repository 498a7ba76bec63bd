"""`workbench boxes`"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output, running
from workbench.core.errors import WorkbenchError
from workbench.core.text import counted
from workbench.findings.boxes import box_maps, neighbours, storage
from workbench.report import box_map, files
from workbench.report.blocks import Heading
from workbench.runs.boxes import MapBoxes
from workbench.session import outputs
from workbench.store import filters, locks, results
from workbench.store.file import Store


@click.command()
@options.session
@click.option("--against", type=options.FILE, metavar="SESSION", help="Set another session's rates beside these.")
@click.option("--case", metavar="ID", help="List this case's more general and more specific neighbours.")
@click.option("--promote", metavar="[SOURCE/]NODE", help="Make this weak node a mode.")
@click.option("--heads", metavar="FILE", help="Heads from `train-boxes`, from now on. `shipped` goes back.")
@click.option("-o", "--output", "path", type=options.FILE, metavar="FILE", help="Write the map as .html or .md.")
@options.as_json
def command(
    session: Path, against: Path | None, case: str | None, promote: str | None, heads: str | None, **given: Any
) -> None:
    """Map the prompts as nested boxes, and tell weak topics from weak special cases. It calls no model."""
    if sum(map(bool, (case, promote, against or given["path"]))) > 1:
        raise WorkbenchError("--case and --promote each stand alone.", "Give them in separate commands.")
    if given["path"]:
        outputs.checked(given["path"], files.SUFFIXES)
    other = None
    if against:
        with Store.open(against, read_only=True) as second:
            other = box_maps.failures(second)
    with _mapped(Store.open(session), heads, bool(case)) as store:
        if case:
            _neighbours(store, case, given["as_json"])
            return
        if not (maps := box_maps.read(store, other)):
            raise WorkbenchError("The session has no cases to map.", "Take a baseline, or import some replies.")
        output.warn(*(note for each in maps for note in each.notes))
        if promote:
            _promote(store, maps, promote, given["as_json"])
        elif given["path"]:
            blocks = Heading(session.name, 1), *box_map.section(maps, against.name if against else "")
            files.write(blocks, given["path"], store)
            output.note(f"Wrote {given['path']}.")
        elif given["as_json"]:
            output.print_json([_as_json(each) for each in maps])
        else:
            _print(maps)


def _mapped(store: Store, heads: str | None, with_boxes: bool) -> Store:
    """The session with a current map, which is made in memory if it is read-only or has other work in hand."""
    if heads:
        from workbench.boxes.heads import load

        if heads != "shipped":
            load(Path(heads))
        store = store.scratch() if store.read_only else store
        storage.use_heads(store, None if heads == "shipped" else Path(heads))
    if not storage.stale(store) and not (with_boxes and storage.unboxed(store)):
        return store
    if store.read_only or store.in_memory or locks.has_worker(store.path):
        from workbench.findings.boxes import building

        return building.in_memory(store)
    MapBoxes.plan(store)
    running.execute(store, quiet=True)
    return store


def _print(maps: list[box_maps.BoxMap]) -> None:
    for each in maps:
        nodes, weak = counted(len(each.nodes) - 1, "node"), len(each.weak) or "none"
        output.say(f"{each.source}: {nodes}, {weak} weak. {each.reading(each.nodes[0])}")
        weak_table = box_map.weak_table(each) if each.weak else None
        for table in filter(None, (weak_table, box_map.errors(each.curves) if each.curves else None)):
            output.say("")
            output.table(table.rows)
        output.say("")


def _as_json(found: box_maps.BoxMap) -> dict[str, Any]:
    nodes = [
        {name: getattr(node, name) for name in ("parent", "title", "kind", "p_value", "log_volume", "rect")}
        | {"id": node.at, "mode": node.mode or None, "cases": node.ids}
        | {
            name: rate.as_failures()
            for name, rate in zip(
                ("inside", "general", "here", "there"), (node.rate, node.general, *(node.compared or ())), strict=False
            )
        }
        for node in found.nodes
    ]
    return {"source": found.source, "nodes": nodes, "curves": [asdict(each) for each in found.curves]}


def _promote(store: Store, maps: list[box_maps.BoxMap], name: str, as_json: bool) -> None:
    from workbench.session.promotion import promote

    named = [node for each in maps for node in each.weak if name in (node.key, str(node.at))]
    if len(named) != 1:
        choices = ", ".join(node.key for each in maps for node in each.weak) or "none"
        raise WorkbenchError(f"{name} does not name one weak node.", f"The weak nodes are: {choices}.")
    if store.in_memory:
        raise WorkbenchError("The session is read-only or busy.", "Promote it in a copy, or once the run has ended.")
    mode, decision = promote(store, named[0])
    output.print_json({"mode": mode}) if as_json else output.say(f"{decision.summary}.")


def _neighbours(store: Store, wanted: str, as_json: bool) -> None:
    matched = list(results.at(store, filters.matching(store, filters.term("id", wanted), limit=2)).values())
    if len(matched) != 1:
        raise WorkbenchError(f"{wanted} does not name one case.", f"`workbench cases {store.path}` lists their ids.")
    found = neighbours.of_case(store, matched[0].case) or []
    rows = [
        (n.relation, round(n.entailment, 2), n.result.verdict, n.result.case.id, n.result.case.prompt) for n in found
    ]
    header = "relation", "entailment", "verdict", "id", "prompt"
    if as_json:
        output.print_json([dict(zip(header, row, strict=True)) for row in rows])
    elif rows:
        output.table([header, *rows])
    else:
        output.say("No other case is a more general or a more specific form of it.")
