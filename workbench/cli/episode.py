"""`workbench episode`"""

from pathlib import Path
from typing import Any

import click

from workbench.cli import options, output
from workbench.core.errors import WorkbenchError
from workbench.core.text import one_line
from workbench.session import episodes, records
from workbench.store.file import Store

_SIGNS = {"pass": "✓", "fail": "✗", "unverified": "?"}


@click.command()
@options.session
@click.argument("case_id", metavar="ID")
@click.option("--step", type=options.COUNT, metavar="N", help="Show this step in full.")
@click.option("--expect", metavar="CALL", help="Make a case that expects this call at that step, and ask it.")
@options.as_json
@options.calling
def command(session: Path, case_id: str, step: int | None, expect: str | None, as_json: bool, **given: Any) -> None:
    if expect:
        _ask(session, case_id, step, expect, given)
        return
    with Store.open(session, read_only=True) as store:
        card = episodes.card(store, episodes.find(store, case_id))
    if as_json:
        marks = [[mode.id for mode in card.marks.get(at, ())] for at in range(len(card.steps))]
        steps = [each | {"modes": ids} for each, ids in zip(records.step_records(card.steps), marks, strict=True)]
        output.print_json({"id": card.result.case.id, "steps": steps, "trials": dict(card.trials)})
    elif step:
        if step > len(card.steps):
            raise WorkbenchError(f"The episode has no step {step}.", f"Its last is {len(card.steps)}.")
        shown = card.steps[step - 1]
        output.say(shown.action, *([shown.answer, shown.text] if shown.kind == "call" else []))
    else:
        _print_steps(card)


def _print_steps(card: episodes.EpisodeCard) -> None:
    others = ", ".join(f"{_SIGNS[verdict]} {each[:8]}" for each, verdict in card.trials if each != card.result.case.id)
    output.say(f"{_SIGNS[card.result.verdict]} {card.title}{others and f' · the other trials: {others}'}")
    output.table(
        ("▶" if at in card.marks else "", at + 1, step.kind, one_line(step.action, 90), step.answer)
        for at, step in enumerate(card.steps)
    )
    output.say(*(f"▶ step {at + 1}: mode {m.id}, {m.title}" for at, held in sorted(card.marks.items()) for m in held))


def _ask(session: Path, case_id: str, step: int | None, expect: str, given: dict[str, Any]) -> None:
    from workbench.cli import running
    from workbench.runs.baseline import Baseline
    from workbench.store import results, settings

    if not step:
        raise WorkbenchError("--expect needs the step at which the call should come.", "Add --step N.")
    with running.prepare_existing(session, given) as store:
        case = episodes.case_at(store, episodes.find(store, case_id).case, step, expect)
        if not settings.model(store):
            results.add_case(store, case, "pool")
            output.say(f"Kept as case {case.id}. `workbench baseline {session} --model MODEL` asks it.")
            return
        Baseline.queue(store, [case])
        if running.execute(store, given["detach"], quiet=True) and (result := results.get(store, case.id)):
            output.say(f"Case {case.id}: {result.verdict}. {result.checked.reason}")
