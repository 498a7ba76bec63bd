"""From evidence to findings: propose, test, describe, rank.

It calls no target, saves nothing and changes no argument. Only the evidence's embedder may reach outside, to a cache.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from workbench.core import events
from workbench.modes import plain_claims, populations, propose, ranking
from workbench.modes.describe import totals
from workbench.modes.describe.description import describe_all
from workbench.modes.evidence import Evidence
from workbench.modes.findings import Findings
from workbench.modes.plain_claims import ClaimSet
from workbench.modes.populations.base import Population
from workbench.modes.rules.drawn.space import Space
from workbench.modes.testing import planning
from workbench.modes.testing.decision import decide_all
from workbench.modes.testing.trial import Trial

_EARLY_RESULTS = 5


def discover(
    evidence: Evidence,
    earlier: Findings | None = None,
    again: bool = False,
    is_probed: bool = False,
    space: Space | None = None,
) -> Findings:
    """The `earlier` findings, with the modes of the evidence's source added and decided.

    `again` lets a confirmed mode be refitted. `is_probed` skips proposing and testing the modes of prompts, which a
    probe has just done. `space` is the sample of the family that it searched.
    """
    population, findings = populations.of(evidence, space), (earlier or Findings()).copy()
    with events.task(f"Finding modes in {evidence.source}", 1) as task:
        ranking.withdraw_leaks(population, findings)
        task.advance(0.05)

        # Is the model at fault at all?
        _test_listed(population, findings, plain_claims.of_faults)
        propose.reopen_mixed(population, findings)
        _test_listed(population, findings, plain_claims.of_suspects)

        # Where does it fail?
        _test_listed(population, findings, partial(plain_claims.of_relations, sides=("prompt", "episode")))
        if not is_probed:
            _propose_and_test_places(population, findings, again)
        decide_all(findings)
        for mode in [mode for mode in findings.ranked(evidence.source) if mode.is_confirmed][:_EARLY_RESULTS]:
            events.emit(events.EarlyResult(f"Found so far: {mode.title}"))
        for candidate in propose.in_neighbourhoods(population, findings, again):  # last, as it waits for the encoder
            _keep(population, findings, planning.on_the_same_rows(population, candidate))
        decide_all(findings)
        task.advance(0.5)
        confirmed = [mode for mode in findings.ranked(evidence.source) if mode.is_confirmed]
        describe_all(population, findings, confirmed)  # now, as the next search skips the errors that these explain
        task.advance(0.15)

        # What goes wrong in the replies?
        _test_listed(population, findings, plain_claims.of_habits)
        _test_listed(population, findings, partial(plain_claims.of_relations, sides=("reply",)))
        _propose_and_test_replies(population, findings, again)

        _test_listed(population, findings, plain_claims.of_lengths)

        done = {(mode.id, mode.boundary) for mode in confirmed if propose.is_final(mode, again=again)}
        describe_all(
            population, findings, [m for m in findings.ranked(evidence.source) if (m.id, m.boundary) not in done]
        )
        ranking.rank(population, findings, may_withdraw=True)
        decide_all(findings)

        # What is left?
        propose.in_what_is_left(population, findings)
        describe_all(population, findings, [mode for mode in findings.ranked(evidence.source) if mode.is_cluster])
        findings.summaries[evidence.source] = totals.summary(population)
    return findings


def restate(evidence: Evidence, earlier: Findings) -> Findings:
    """The findings with the source's modes decided, described and ranked on its present verdicts. None is sought."""
    population, findings = populations.of(evidence), earlier.copy()
    ranking.withdraw_leaks(population, findings)
    _follow_corrections(population, findings)
    describe_all(population, findings, findings.ranked(evidence.source))
    ranking.rank(population, findings, may_withdraw=False)
    findings.summaries[evidence.source] = totals.summary(population)
    return findings


def _follow_corrections(population: Population, findings: Findings) -> None:
    """Parts the rows of each every-row trial again, since a corrected reference can carry a row across its rule."""
    for mode in [each for each in findings.ranked(population.source) if each.test.basis.is_every_row]:
        inside, outside = findings.trial_of(mode)
        rows = [each for each in population.results if each.case.id in inside or each.case.id in outside]
        sides = list(zip(rows, population.contains(mode.boundary, rows), strict=True))
        if any(is_in != (each.case.id in inside) for each, is_in in sides):
            parted = ([each.case for each, is_in in sides if is_in == side] for side in (True, False))
            share = population.share_of(mode.boundary)
            findings.put_trial(Trial(mode.with_description(share=share), *parted), population.answered)


def _propose_and_test_places(population: Population, findings: Findings, again: bool) -> None:
    """Searches for rules and tests them, and then tests each label and each value of each column.

    If no case can test them, the rules stay candidates.
    """
    if population.is_searched_whole:
        for candidate in propose.in_prompts(population, findings, population.results, again=again):
            _keep(population, findings, planning.on_the_same_rows(population, candidate))
    elif population.can_hold_out:
        for candidate in propose.in_prompts(population, findings, population.not_held_out, again=again):
            _keep(population, findings, planning.on_held_out(population, candidate.mode))
    else:
        propose.in_prompts(population, findings, population.results)
    decide_all(findings)
    _test_listed(population, findings, plain_claims.of_values)


def _test_listed(population: Population, findings: Findings, sets: Callable[[Population], Iterable[ClaimSet]]) -> None:
    """Tests on every row of a data set the claims that need no search."""
    for claims in () if population.evidence.family else sets(population):
        for mode, looks in propose.among(population, findings, claims):
            _keep(population, findings, planning.on_every_row(population, mode, looks))
        decide_all(findings)


def _propose_and_test_replies(population: Population, findings: Findings, again: bool) -> None:
    for candidate in propose.in_replies(population, findings, again):
        if population.is_searched_whole:
            _keep(population, findings, planning.on_the_same_rows(population, candidate))
        else:
            _keep(population, findings, planning.on_recorded(population, candidate.mode))


def _keep(population: Population, findings: Findings, trial: Trial) -> None:
    """Adds a trial to the findings, charged for every look that a person or an earlier search took."""
    trial = planning.charged_if_the_users(population, trial)
    mode = trial.mode.with_test(looks=trial.mode.test.looks * population.evidence.searches)
    findings.put_trial(replace(trial, mode=mode), population.answered)
