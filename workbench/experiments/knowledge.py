"""Should-Know against Really-Know: ask each prerequisite alone, then ask the case again with it supplied."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import ValidationError

from workbench.core.asking import Ask, each
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import ExperimentResult
from workbench.core.records import Case, as_text
from workbench.core.statistics.paired import PairedChange
from workbench.core.text import counted, one_line
from workbench.experiments.outcomes import needed, outcome, telling
from workbench.families import draws
from workbench.families.family import Family, Prerequisite
from workbench.generate.generator import Generator, Offer, text_of
from workbench.modes import features
from workbench.modes.testing.trial import FEWEST

MOST_WRITTEN = 3
_KINDS = ("lacks it", "has it but does not use it", "has it")
_NAMED = re.compile(r"\{(\w+)[^{}]*\}")
# Any added sentence may change a reply, so a prerequisite must fix more than this one does.
_CONTROL = "This question is from a longer list."
_WRITE = """List up to {count} facts or sub-steps that one must know to answer this question.
None may be its final answer.

Question: {question}

Reply with {{"prerequisites": [{{"question": "...", "answer": "a short answer", "fact": "both, in a sentence"}}]}}"""


@dataclass(frozen=True)
class Need:
    """One thing that one case needs."""

    name: str
    question: Case
    fact: str


def known_needs(case: Case, family: Family | None, typed: Sequence[str]) -> list[Need]:
    """The user's own prerequisites, each `QUESTION => ANSWER`, or else the family's."""
    if typed:
        return [_typed_need(case, family, each) for each in typed]
    return _of_family(case, family) if family else []


def _of_family(case: Case, family: Family) -> list[Need]:
    made = draws.prerequisite_cases(family, case.values)
    return [Need(each.name, *pair) for each, pair in zip(family.prerequisites, made, strict=True)]


def _typed_need(case: Case, family: Family | None, typed: str) -> Need:
    """The need that the user typed. In a family its answer may be an expression; in data, both may name columns."""
    question, _, answer = (part.strip() for part in typed.rpartition("=>"))
    if not question or not answer:
        raise WorkbenchError(f"The prerequisite {typed!r} needs both parts.", "Write it as 'QUESTION => ANSWER'.")
    values = features.rows([case])[0]
    names = family.names if family else list(values)
    if unknown := [name for name in _NAMED.findall(typed) if name not in names]:
        raise WorkbenchError(f"The prerequisite names {unknown[0]!r}, which is unknown.", f"Use {', '.join(names)}.")
    if not (family and _NAMED.search(question)):
        asked, right = (_NAMED.sub(lambda named: as_text(values[named[1]]), part) for part in (question, answer))
        return Need(question, Case(asked, right, source=case.source, move="prerequisite"), f"{asked} {right}.")
    own = Prerequisite(name=question, prompt=question, answer=_NAMED.sub(r"\1", answer), fact=f"{question} {{answer}}.")
    try:
        return _of_family(case, Family.model_validate(family.model_dump() | {"prerequisites": [own]}))[0]
    except (ValidationError, draws.FamilyError):
        raise WorkbenchError(
            f"The prerequisite {typed!r} cannot be worked out.",
            f"Its answer must be a Python expression over {', '.join(names)}.",
        ) from None


async def written_needs(generator: Generator, case: Case) -> list[Need]:
    def accept(offer: Offer) -> list[Need]:
        return [
            Need(
                f"generator's step {number}",
                Case(text_of(each, "question"), text_of(each, "answer"), source=case.source, move="prerequisite"),
                text_of(each, "fact"),
            )
            for number, each in enumerate(map(dict, offer["prerequisites"][:MOST_WRITTEN]), start=1)
        ]

    return await generator.obtain(_WRITE.format(count=MOST_WRITTEN, question=case.text), accept)


async def examine_needs(ask: Ask, failures: Sequence[tuple[Case, Sequence[Need]]]) -> ExperimentResult:
    async def supplied(case: Case, fact: str) -> str:
        return (
            await ask(replace(case, prompt=f"{fact}\n{case.prompt}", parent=case.id, move="fact supplied"), "aside")
        ).verdict

    async def examine(failure: tuple[Case, Sequence[Need]]) -> list[tuple[str, str, str, str]]:
        case, needs = failure
        control = await supplied(case, _CONTROL)
        return [
            (n.name, (await ask(n.question, "aside")).verdict, control, await supplied(case, n.fact)) for n in needs
        ]

    by_name: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for name, alone, control, helped in (row for rows in await each(failures, examine) for row in rows):
        by_name[name].append((alone, control, helped))
    if not by_name:
        return ExperimentResult(
            "inconclusive", f"No failure with a prerequisite was found here. At least {FEWEST} are needed."
        )
    counts = {name: _sorted(rows) for name, rows in by_name.items()}
    pairs = {name: [(control, helped) for _, control, helped in rows] for name, rows in by_name.items()}
    helps = {name: PairedChange.of_verdicts(each) for name, each in pairs.items()}
    best = min(helps, key=lambda name: (helps[name].p_better, -helps[name].change_of_pairs.high))
    p, gain, (before, after) = (
        min(1.0, helps[best].p_better * len(helps)),
        helps[best].change_of_pairs,
        helps[best].right,
    )
    found = outcome(p, gain, telling(pairs[best]))
    figures = {"prerequisites": counts, "p_value": p}
    summary = (
        f"Supplying '{best}' fixes {after} of {counted(after.total, 'failure')}, "
        f"against {before.value:.0%} for an irrelevant sentence (p = {p:.2g})."
    )
    if unverified := sum(len(by_name[name]) - sum(counts[name].values()) for name in counts):
        summary += f" Left out of the table as unverified: {unverified}."
    if found == "inconclusive":
        figures["cases_needed"] = needed(before.value, gain.value, telling(pairs[best]))
        summary += f" About {figures['cases_needed']} failures are needed to settle it."
    rows = [
        (one_line(name, 40), *map(str, counts[name].values()), f"{helps[name].right[1].value:.0%}") for name in by_name
    ]
    return ExperimentResult(
        found, summary, (("prerequisite", "lacks it", "has it, unused", "has it", "fixes"), *rows), figures
    )


def _sorted(rows: Sequence[tuple[str, str, str]]) -> dict[str, int]:
    """How many cases fall in each class. It "has it" when it answers alone and supplying it changes nothing."""
    lacks = sum(alone == "fail" for alone, _, _ in rows)
    unused, has = (sum((alone, helped) == ("pass", wanted) for alone, _, helped in rows) for wanted in ("pass", "fail"))
    return dict(zip(_KINDS, (lacks, unused, has), strict=True))
