"""Instructions that the generator writes from failures, and betters from what each still gets wrong."""

from collections.abc import Sequence

from workbench.core.asking import Model
from workbench.core.records import Case, Result, as_text
from workbench.core.text import abridged, one_line
from workbench.generate.generator import Generator, Offer, Rejected, text_of
from workbench.remedies.race import Runner, Try
from workbench.remedies.remedy import Change

ROUNDS = 3
_SHOWN, _LONGEST = 6, 1_500
_TASK = """A model keeps making one kind of mistake: {title}.

{failures}

{earlier}Write a short instruction for its system prompt that prevents the mistake and leaves other questions alone. \
Teach the method, and quote none of these cases. Reply with {{"instruction": "..."}}."""


def _shown(result: Result) -> str:
    parts = {"prompt": result.case.text, "reply": result.reply.text, "right": as_text(result.case.reference)}
    return "\n".join(f"<{name}>{abridged(text, 600)}</{name}>" for name, text in parts.items())


def _accepted(offer: Offer) -> str:
    if len(text := text_of(offer, "instruction")) > _LONGEST:
        raise Rejected("too long", f"Keep it under {_LONGEST:,} characters.")
    return text


async def rounds(
    generator: Model, ask: Try, title: str, failures: Sequence[Result], cases: Sequence[Case]
) -> list[Runner]:
    """A runner for each round's instruction. Each is tried on the `cases`, and the next is written from the best."""
    runners: list[Runner] = []
    earlier = ""
    for number in range(ROUNDS):
        task = _TASK.format(title=title, failures="\n\n".join(map(_shown, failures[:_SHOWN])), earlier=earlier)
        try:
            text = await Generator(generator, turn=number).obtain(task, _accepted)
        except Rejected:
            continue
        runner = Runner(Change(f'the written instruction "{one_line(text, 60)}"', {"instruction": text}))
        await runner.run(ask, cases, runner.cured)
        runners.append(runner)
        best = max(runners, key=lambda each: each.cures.value)
        if not (failures := [result for result in best.cured if result.verdict != "pass"]):
            break
        earlier = f"It did so even when it was told: {best.change.settings['instruction']}\n\n"
    return [Runner(each.change) for each in runners]
