"""`workbench reading`"""

from dataclasses import asdict
from typing import Any

import click

from workbench.app.logs.readings import ReadingsRequest, review
from workbench.cli import options, output

request, action = ReadingsRequest, review


@click.command()
@options.session
@click.argument("source", required=False)
@click.option("--accept", "accepts", is_flag=True, help="Hold a reading that is in doubt to be right.")
@options.save_mapping
@options.as_json
def command(as_json: bool, **given: Any) -> None:
    found = review(request(**given))
    if as_json:
        output.print_json(
            [
                {"source": name, **asdict(each), "mapping": each.mapping.dump(), "grading": each.grading.dump()}
                for name, each in found.by_source.items()
            ]
        )
        return
    output.say(*found.cautions)
    for name, each in found.by_source.items():
        output.say(f"{name}: {each}")
        rows = [(role, ", ".join(each.mapping.paths(role))) for role in dict.fromkeys(each.mapping.roles.values())]
        leaks = [("leaks", ", ".join(each.mapping.leaks))] if each.mapping.leaks else []
        output.table([*reversed(rows), *leaks], has_header=False)
