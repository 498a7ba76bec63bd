"""`workbench families`"""

from decimal import Decimal
from pathlib import Path

import click

from workbench.cli import options, output
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, as_text
from workbench.core.text import abridged
from workbench.families import draws, family_files
from workbench.families.family import LEVELS, Family
from workbench.findings import families
from workbench.store.file import Store


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME|TOPIC|FILE|SESSION]...")
@click.option("--draws", "count", type=options.COUNT, default=3, metavar="N", help="The cases to preview for each.")
@click.option("--toml", is_flag=True, help="Print the families as a family file.")
@options.as_json
def command(names: list[str], count: int, toml: bool, as_json: bool) -> None:
    """List the built-in families. Given names, files or a session, check those families and preview them."""
    found = (
        families.checked(name for name in names if not name.endswith(".db")) if names else list(family_files.built_in())
    )
    for name in (name for name in names if name.endswith(".db")):
        with Store.open(Path(name), read_only=True) as store:
            found += families.declared(store).values()
    if toml:
        output.say(family_files.dump(found))
    elif as_json:
        output.print_json([family.model_dump(exclude_defaults=True) for family in found])
    elif not names:
        output.table([("name", "topic", "about"), *((family.name, family.topic, family.about) for family in found)])
    else:
        for family in found:
            _preview(family, count)


def _preview(family: Family, count: int) -> None:
    hardest = family.escalated(LEVELS)
    if family.difficulty:
        try:
            draws.try_out(hardest)
        except draws.FamilyError as error:
            raise WorkbenchError(error.cause, "It does so only at its highest difficulty: check `up_to`.") from None
    stored = set(family.names).intersection(*(case.values for case in draws.try_out(family))) - family.opaque
    names = ", ".join(name for name in family.names if name in stored)
    output.say(f"{family.name}: works; {_amount(family.size)} draws. Rules may use {names}.")
    if family.difficulty:
        raised = ", ".join(f"{name} to {each.max:,}" for name, each in hardest.difficulty.items())
        output.say(f"  Escalation raises {raised}.")
    cases = draws.draw_evenly([family], count, seed=0)
    for case in cases:
        output.say(_shown(case))
    for case, _ in draws.prerequisite_cases(family, cases[-1].values) if cases else []:
        output.say(_shown(case, "needs: "))


def _amount(size: int) -> str:
    return f"{size:,}" if size < 10**9 else f"{Decimal(size):.1e}"


def _shown(case: Case, label: str = "") -> str:
    return f"  {label}{abridged(case.prompt, 600)}  ->  {as_text(case.reference)}".replace("\n", "\n    ")
