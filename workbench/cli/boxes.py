"""`workbench boxes`"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from workbench.app import boxes
from workbench.app.handle import OpenSession, checked_path
from workbench.cli import options, output, requests
from workbench.core.errors import WorkbenchError
from workbench.core.text import counted
from workbench.findings.boxes.box_maps import BoxMap
from workbench.findings.boxes.neighbours import Neighbour
from workbench.report import box_map, files
from workbench.session.sharing import outputs


@click.command()
@options.session
@click.option("--against", type=options.FILE, metavar="SESSION", help="Set another session's rates beside these.")
@click.option("--case", metavar="ID", help="List this case's more general and more specific neighbours.")
@click.option("--promote", metavar="[SOURCE/]NODE", help="Make this weak node a mode.")
@click.option("--heads", metavar="FILE", help="Heads from `train-boxes`, from now on. `shipped` goes back.")
@click.option("-o", "--output", "path", type=options.FILE, metavar="FILE", help="Write the map as .html or .md.")
@options.as_json
def command(
    against: Path | None, case: str | None, promote: str | None, path: Path | None, as_json: bool, **given: Any
) -> None:
    """Map the prompts as nested boxes, and tell weak topics from weak special cases. It calls no model."""
    if sum(map(bool, (case, promote, against or path))) > 1:
        raise WorkbenchError("--case and --promote each stand alone.", "Give them in separate commands.")
    if path:
        outputs.checked(path, files.SUFFIXES)
    if against:
        checked_path(against)
    with boxes.mapped(
        boxes.MapRequest(**requests.for_run(given), heads=given["heads"], with_boxes=bool(case))
    ) as session:
        if case:
            _print_neighbours(boxes.neighbours_of(session, case) or [], as_json)
        elif promote:
            _promote(session, promote, as_json)
        elif path:
            boxes.write(session, path, against)
            output.note(f"Wrote {path}.")
        elif as_json:
            output.print_json([_as_json(each) for each in boxes.maps(session, against)])
        else:
            _print(boxes.maps(session, against))


def _print(maps: list[BoxMap]) -> None:
    for each in maps:
        nodes, weak = counted(len(each.nodes) - 1, "node"), len(each.weak) or "none"
        output.say(f"{each.source}: {nodes}, {weak} weak. {each.reading(each.nodes[0])}")
        weak_table = box_map.weak_table(each) if each.weak else None
        for table in filter(None, (weak_table, box_map.errors(each.curves) if each.curves else None)):
            output.say("")
            output.table(table.rows)
        output.say("")


def _as_json(found: BoxMap) -> dict[str, Any]:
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


def _promote(session: OpenSession, name: str, as_json: bool) -> None:
    from workbench.app.modes.promotion import promote

    mode, decision = promote(session, boxes.weak_node(session, name))
    output.print_json({"mode": mode}) if as_json else output.say(f"{decision.summary}.")


def _print_neighbours(found: Sequence[Neighbour], as_json: bool) -> None:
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
