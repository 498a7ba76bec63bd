"""Measures signs on failures and matched passes, as many as the budget allows."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from workbench.checks.references import accepted_answers
from workbench.core.errors import Paused, WorkbenchError
from workbench.core.records import Result, as_text
from workbench.core.settings import ModelSettings
from workbench.core.text import last_mention
from workbench.findings import families, groups
from workbench.modes.mode import Mode
from workbench.runs.engine.job import Job
from workbench.runs.engine.kind import RunKind
from workbench.signs import behaviour, catalogue
from workbench.signs.behaviour import Measured
from workbench.signs.catalogue import Signs
from workbench.signs.matching import matched
from workbench.store import kept, modes, settings
from workbench.store.cases import results
from workbench.store.file import Store

Measure = Callable[[Result], Awaitable[Measured | None]]
_MOST_PAIRS = 50
_INSPECTED_PAIRS = 25
_DRAWN_PAIRS = 12
_WORTH_MEASURING = 16  # cases; on fewer, even a perfect sign might not separate


class MeasureSigns(RunKind):
    name = "signs"
    subject: str  # a mode's id, or empty for all the session's failures
    pairs: tuple[tuple[str, ...], ...]  # a failure and its matched pass

    @classmethod
    def plan(cls, store: Store, budget: int, mode: Mode | None = None) -> int:
        groups.refresh(store)
        everything = list(results.first_results(store, mode.source if mode else None))
        members = set(modes.case_ids(store, mode.id)) if mode else None
        failures = [each for each in everything if each.failed and (members is None or each.case.id in members)]
        pairs = matched(
            failures, [each for each in everything if each.verdict == "pass"], _MOST_PAIRS, settings.running(store).seed
        )
        if not pairs:
            raise WorkbenchError(
                "Signs compare failures with passes like them, and there are no such pairs.",
                "Take a baseline or probe first.",
            )
        ids = tuple(tuple(each.case.id for each in pair) for pair in pairs)
        return cls(subject=str(mode.id) if mode else "", pairs=ids).submit(store, budget)

    async def run(self, job: Job) -> str:
        subjects = results.get_all(job.store, (case for pair in self.pairs for case in pair))
        unavailable = _unavailable(job, settings.model(job.store), subjects)
        values: dict[str, list[tuple[bool, float]]] = defaultdict(list)
        drawings: dict[str, dict[str, object]] = {case: {} for pair in self.pairs[:_DRAWN_PAIRS] for case in pair}
        for result, each in await _measure(job, subjects, unavailable):
            for name, value in each.values.items():
                values[name].append((each.failed, value))
            if result.case.id in drawings:
                drawings[result.case.id] |= each.drawings | each.values
        scored = catalogue.score(values, unavailable)
        kept.SIGNS.put(job.store, Signs(scored, self.pairs[:_DRAWN_PAIRS], drawings), self.subject)
        separating = [sign.name for sign in scored if sign.separates]
        return (
            f"Signs that separate failures from matched passes: {', '.join(separating)}."
            if separating
            else "No sign separates failures from matched passes."
        )


def _unavailable(job: Job, target: ModelSettings | None, subjects: Sequence[Result]) -> dict[str, str]:
    """Why each kind of measurement that cannot be taken cannot be."""
    if not target:
        return dict.fromkeys(
            ("logprobs", "samples", "rewording", "occlusion", "internals"), "The session has no model to call."
        )
    why = {} if target.provider == "local" else {"internals": "Only a local model shows its internal states."}
    if not target.gives_logprobs:
        why["logprobs"] = f"{target.provider}/ models give no logprobs."
    if not any(map(partial(_may_reword, job), subjects)):
        why |= dict.fromkeys(("rewording", "occlusion"), "These cases' families may not be reworded.")
    return why


def _may_reword(job: Job, result: Result) -> bool:
    return not result.case.family or families.current(job.store, result.case.family).perturb


async def _measure(job: Job, subjects: Sequence[Result], unavailable: dict[str, str]) -> list[tuple[Result, Measured]]:
    """Takes each kind of measurement on as many subjects as the budget allows, and notes why any was not taken."""
    measured: list[tuple[Result, Measured | None]] = [(each, behaviour.controls(each)) for each in subjects]
    measures: dict[str, tuple[int, Measure]] = {
        "logprobs": (1, partial(behaviour.from_logprobs, job.ask)),
        "samples": (behaviour.SAMPLES, lambda result: behaviour.from_samples(job.ask, result, job.target)),
        "rewording": (behaviour.REWORDINGS, partial(behaviour.from_rewording, job.ask)),
        "occlusion": (behaviour.OCCLUSIONS, partial(behaviour.from_occlusion, job.ask)),
    }
    wanted, calls = [name for name in measures if name not in unavailable], job.total
    for at, name in enumerate(wanted):
        job.phase(name)
        cost, measure = measures[name]
        usable = [each for each in subjects if name in ("logprobs", "samples") or _may_reword(job, each)]
        # Logprobs are the cheapest and most telling, so they are served first. The others share the rest evenly.
        count = calls // (cost if name == "logprobs" else sum(measures[each][0] for each in wanted[at:]))
        if count < _WORTH_MEASURING:
            count = _WORTH_MEASURING if cost * min(len(usable), _WORTH_MEASURING) <= calls else 0
        if not count:
            unavailable[name] = f"The budget was too small: this needs {cost * _WORTH_MEASURING} calls of its own."
        chosen = usable[: count - count % 2]
        if name == "logprobs" and chosen and not await _gives_logprobs(job, chosen[0]):
            unavailable[name], chosen, calls = "The server gave no logprobs.", [], calls - 1
        measured += zip(chosen, await job.each(chosen, measure), strict=True)
        calls -= cost * len(chosen)
    if "internals" not in unavailable:
        try:
            measured += await _inspect(job, subjects[: 2 * _INSPECTED_PAIRS])
        except Paused:
            raise
        except WorkbenchError as error:
            unavailable["internals"] = error.cause
    return [(result, each) for result, each in measured if each]


async def _gives_logprobs(job: Job, subject: Result) -> bool:
    reply = (await job.ask(subject.case, subject.origin, logprobs=True)).reply
    return bool(reply.tokens) or not reply.text


async def _inspect(job: Job, subjects: Sequence[Result]) -> list[tuple[Result, Measured]]:
    from workbench.signs.internals import Exchange, inspect_exchanges

    job.phase("internal states")
    usable, exchanges = [], []
    for result in subjects:
        text, right = result.reply.text, accepted_answers(result.case.reference)
        if right and (place := last_mention(result.checked.extracted or "", text)):
            lead, given = text[: place[0]], text[slice(*place)]
            usable.append(result)
            exchanges.append(
                Exchange(
                    job.target.system, result.case.messages, lead, given, as_text(right[0]) if result.failed else given
                )
            )
    found = [
        each
        async for _, read in job.in_batches(partial(inspect_exchanges, job.target.name), exchanges, 4)
        for each in read
    ]
    return [(r, Measured(r.failed, each.pop("values"), each)) for r, each in zip(usable, found, strict=True) if each]
