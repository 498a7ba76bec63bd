"""From evidence to findings: propose, test, describe, rank.

It calls no target, saves nothing and changes no argument. Only the evidence's embedder may reach outside, to a cache.
"""

from workbench.core import events
from workbench.modes import populations, propose, ranking
from workbench.modes.describe.description import describe_all
from workbench.modes.evidence import Evidence
from workbench.modes.findings import Findings
from workbench.modes.populations.base import Population
from workbench.modes.rules.drawn.space import Space
from workbench.modes.testing import planning
from workbench.modes.testing.decision import decide_all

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

        # Where does it fail?
        if not is_probed:
            _propose_and_test_places(population, findings, again)
        decide_all(findings)
        task.advance(0.5)
        confirmed = [mode for mode in findings.ranked(evidence.source) if mode.is_confirmed]
        describe_all(population, findings, confirmed)  # now, as the next search skips the errors that these explain
        for mode in confirmed[:_EARLY_RESULTS]:
            events.emit(events.EarlyResult(f"Found so far: {findings.modes[mode.id].title}"))
        task.advance(0.15)

        # What goes wrong in the replies?
        for candidate in propose.in_replies(population, findings, again):
            trial = planning.on_recorded(population, candidate.mode)
            findings.put_trial(planning.charged_if_the_users(population, trial), population.answered)
        if not is_probed:
            propose.in_all_of_a_small_log(population, findings)

        done = {(mode.id, mode.boundary) for mode in confirmed if propose.is_final(mode, again=again)}
        describe_all(
            population, findings, [m for m in findings.ranked(evidence.source) if (m.id, m.boundary) not in done]
        )
        ranking.rank(population, findings, may_withdraw=True)
        decide_all(findings)
    return findings


def restate(evidence: Evidence, earlier: Findings) -> Findings:
    """The findings with the source's modes decided, described and ranked on its present verdicts. None is sought."""
    population, findings = populations.of(evidence), earlier.copy()
    ranking.withdraw_leaks(population, findings)
    describe_all(population, findings, findings.ranked(evidence.source))
    ranking.rank(population, findings, may_withdraw=False)
    return findings


def _propose_and_test_places(population: Population, findings: Findings, again: bool) -> None:
    """Searches some of the cases and tests on the rest, and then tests each value of each column on all of them.

    With no cases to hold out, what the search finds stays a candidate.
    """
    if population.can_hold_out:
        for candidate in propose.in_prompts(population, findings, population.not_held_out, again=again):
            trial = planning.on_held_out(population, candidate.mode)
            findings.put_trial(planning.charged_if_the_users(population, trial), population.answered)
    else:
        propose.in_prompts(population, findings, population.results)
    decide_all(findings)
    for candidate in propose.in_held_out_episodes(population, findings):
        trial = planning.on_the_other_half(population, candidate.mode)
        findings.put_trial(planning.charged_if_the_users(population, trial), population.answered)
    decide_all(findings)
    for mode, looks in propose.in_each_column(population, findings):
        findings.put_trial(planning.on_every_row(population, mode, looks), population.answered)
