"""`workbench families`"""

from __future__ import annotations

from pathlib import Path

import click

from workbench.cases import draws, family_files
from workbench.cli import options, output
from workbench.core.records import as_text
from workbench.core.text import abridged
from workbench.session import families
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
            output.say(f"{family.name}: works; {family.size:.3g} draws. Rules may use {', '.join(family.names)}.")
            for case in draws.draw_evenly([family], count, seed=0):
                output.say(f"  {abridged(case.prompt, 600)}  ->  {as_text(case.reference)}".replace("\n", "\n  "))
