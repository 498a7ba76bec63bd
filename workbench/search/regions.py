"""Micro moves in a family: first tell a weakness from noise, then map its edges."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.cases import draws
from workbench.cases.family import Range
from workbench.core.records import Case, Result, Values
from workbench.modes.committee import Committee, evidence
from workbench.modes.fit import most_typical
from workbench.modes.grid import Bounds
from workbench.search.ground import Ground
from workbench.search.tree import Branch

_USUAL_RATE = 0.8  # how often a weakness is expected to fail, before it is measured
_PROMOTE, _DROP = 2.5, -2.4  # log-odds of "a weakness" against "noise", from the neighbours' verdicts
_MOST_NEIGHBOURS = 8
_MOST_LEADS = 30
_SETTLED = 0.35  # with less doubt than this, a region explains the failures inside it
_MAPPED = 0.03
_MOST_MAPPING = 120
_MAPPING_AT_ONCE = 4


@dataclass
class Lead:
    case: Case
    odds: float = 0.0
    tries: int = 0
    waiting: bool = False


class Leads:
    """Asks close neighbours of each unexplained failure until they show it to be noise or a weakness."""

    def __init__(
        self, ground: Ground, on_promote: Callable[[Case], None], is_claimed: Callable[[Case], bool | None]
    ) -> None:
        self._ground, self._on_promote, self._is_claimed = ground, on_promote, is_claimed
        self._leads: dict[str, Lead] = {}
        self._ready: list[Lead] = []
        self.promoted = self.dropped = 0

    def __len__(self) -> int:
        return len(self._leads)

    def add(self, case: Case) -> None:
        if len(self._leads) < _MOST_LEADS:
            self._leads[case.id] = Lead(case)
            self.review()

    def review(self) -> None:
        """Forgets the leads that a region explains, and holds back those that one still may."""
        claims = {key: self._is_claimed(lead.case) for key, lead in self._leads.items() if not lead.waiting}
        self._leads = {key: lead for key, lead in self._leads.items() if not claims.get(key)}
        self._ready = [self._leads[key] for key, claimed in claims.items() if claimed is False]

    def promise(self) -> float | None:
        return 0.1 + (self.promoted + 1) / (self.promoted + self.dropped + 2) if self._ready else None

    def propose(self) -> Case | None:
        lead = max(self._ready, key=lambda each: each.odds)
        self._ready.remove(lead)
        for reach in (0.02, 0.02, 0.05, 0.1, 0.2, 0.4):
            for values in draws.solve(
                self._ground.space.family, [self._near(lead.case.values, reach) for _ in range(3)]
            ):
                if case := self._ground.claim(values, lead.case.id, "neighbour"):
                    lead.waiting = True
                    return case
        del self._leads[lead.case.id]
        return None

    def _near(self, values: Values, reach: float) -> Values:
        """The same values but for a small step in one parameter. An opaque one says nothing, and is redrawn."""
        family, rng = self._ground.space.family, self._ground.space.rng
        point = {**values, **{name: draws.value_at(family.params[name], rng.random()) for name in family.opaque}}
        fine = [name for name, d in family.params.items() if isinstance(d, Range) and d.size * reach >= 0.5]
        name = rng.choice(fine if fine and reach < 0.2 else list(family.params))
        if isinstance(domain := family.params[name], Range):
            step = rng.choice((-1, 1)) * max(1 / domain.size, rng.random() * reach)
            return {**point, name: domain.at(min(1, max(0, domain.position(values[name]) + step)))}
        return {**point, name: rng.choice(domain)}

    def observe(self, result: Result) -> None:
        self._ground.record([result])
        if lead := self._leads.get(result.case.seed or ""):
            lead.waiting = False
            lead.tries += 1
            if result.verified:
                background = min(0.5, self._ground.unexplained().background())
                lead.odds += math.log(
                    _USUAL_RATE / background if result.failed else (1 - _USUAL_RATE) / (1 - background)
                )
            if lead.odds >= _PROMOTE or lead.odds <= _DROP or lead.tries == _MOST_NEIGHBOURS:
                del self._leads[lead.case.id]
                if lead.odds < _PROMOTE:
                    self.dropped += 1
                elif self._is_claimed(lead.case) is False:
                    self.promoted += 1
                    self._on_promote(lead.case)
                else:
                    self._leads[lead.case.id] = Lead(lead.case)
        self.review()


class Region:
    """Maps the edges of one weakness by asking where the rules that could explain it disagree."""

    def __init__(self, ground: Ground, anchor: Case, branch: Branch, on_change: Callable[[], None]) -> None:
        self._ground, self._anchor, self._branch, self._on_change = ground, anchor, branch, on_change
        self._committee = Committee(ground.space.grid, ground.space.grid.encode([anchor.values])[:, 0], ground.rng)
        self._since = ground.count if not branch.visits else 0
        self._untried = np.ones(len(ground.space.pool), dtype=bool)
        self._inside_rate = _USUAL_RATE
        self._outside_rate = min(0.5, ground.unexplained().background())
        self._bounds: Bounds | None = None
        self.doubt = 1.0
        self.alive = True
        self.refit(sweeps=8)

    @property
    def settled(self) -> bool:
        return self._bounds is not None

    def chance(self, case: Case) -> float:
        return float(self._committee.votes(self._ground.space.grid.encode([case.values])).mean())

    def refit(self, sweeps: int = 1) -> None:
        ground = self._ground
        seen = ground.unexplained(but=self._bounds, since=self._since)
        for _ in range(sweeps):
            self._committee.sweep(seen.codes, evidence(seen.failed, self._inside_rate, self._outside_rate))
        inside = self._committee.votes(seen.codes).mean(axis=0) > 0.5
        self._outside_rate = min(0.5, seen.background(~inside))
        measured = (seen.failed[inside].sum() + 12 * _USUAL_RATE) / (inside.sum() + 12)
        self._inside_rate = min(0.93, max(self._outside_rate + 0.2, measured))
        votes = self._committee.votes(ground.space.codes)
        self._chances = votes.mean(axis=0)
        typical, agreement = most_typical(votes)
        self.doubt = 1 - agreement if sweeps > 1 else (self.doubt + 1 - agreement) / 2
        bounds = self._committee.member(typical)
        # A region that has shrunk to the few failures that opened it was noise after all.
        self.alive = self._branch.visits < 12 or (seen.failed[inside].sum() >= 4 and self._chances.sum() >= 1)
        ground.settled = [each for each in ground.settled if each is not self._bounds]
        self._bounds = bounds if self.alive and (self.doubt < _SETTLED or self._branch.visits > 60) else None
        if self._bounds is not None:
            ground.settled.append(bounds)
        self._branch.label = ground.space.grid.rule(bounds)
        self._branch.state = "noise" if not self.alive else "mapped" if self.doubt < 0.12 else "mapping"

    def promise(self) -> float | None:
        branch = self._branch
        if (
            not self.alive
            or self.doubt < _MAPPED
            or branch.visits >= _MOST_MAPPING
            or branch.in_flight >= _MAPPING_AT_ONCE
        ):
            return None
        # Doubt that outlasts many calls is the model's own vagueness, which more calls will not remove.
        return self.doubt * min(1, 50 / (branch.visits + 1)) ** 2 / (1 + branch.in_flight)

    def propose(self) -> Case | None:
        ground = self._ground
        disputed = np.where(self._untried, (self._chances * (1 - self._chances)) ** 3, 0)
        rows = np.flatnonzero(disputed)
        weights = disputed[rows] * np.where(ground.in_settled(ground.space.codes[:, rows], self._bounds), 1e-6, 1)
        for at in rows[np.argsort(ground.rng.exponential(size=len(rows)) / weights)[:200]]:
            self._untried[at] = False
            if case := ground.claim(ground.space.pool[at], self._anchor.id, "map the edge"):
                return case
        self.doubt = 0.0
        self._branch.state = "mapped"
        return None

    def observe(self, result: Result) -> None:
        self._ground.record([result])
        self.refit()
        self._on_change()
