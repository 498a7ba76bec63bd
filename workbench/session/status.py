"""Where a session stands."""

import contextlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from workbench.core import home
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Run
from workbench.core.profile import Sampled
from workbench.core.stats import Rate, Tally
from workbench.session import notes
from workbench.store import episodes, labels, locks, profiles, runs, settings, totals
from workbench.store.episodes import Reliability
from workbench.store.file import Store
from workbench.store.totals import Totals, Usage

State = Literal["idle", "running", "paused", "interrupted"]


@dataclass(frozen=True)
class Status:
    state: State
    target: str
    run: Run | None
    totals: Totals
    usage: dict[str, Usage]
    stability: dict[str, int]
    judge_agreement: Rate
    proposals: dict[str, int]
    sampled: Sampled | None
    cautions: Sequence[str]  # what must be read before any rate
    notes: Sequence[str]  # on the groups and columns
    set_aside: dict[str, dict[str, str]]  # by data set, the columns that no rule may name, each with why
    reliability: Reliability | None  # of an agent, if the session holds episodes
    mean_scores: dict[str, float]  # by data set, where its own scores are more than yes or no

    def as_json(self) -> dict[str, Any]:
        baseline = self.totals.of_baseline
        return {
            "state": self.state,
            **_counts(self.totals.overall),
            "target": self.target,
            "baseline": _counts(baseline)
            | {"pass_rate": asdict(baseline.pass_rate.estimate) if baseline.pass_rate.total else None},
            "estimate": self.sampled and asdict(self.sampled.estimate),
            "unverified_because": self.totals.unverified,
            "cautions": self.cautions,
            "notes": self.notes,
            "mean_scores": self.mean_scores,
            "set_aside": self.set_aside,
            "judge_agreement": {"agreed": self.judge_agreement.count, "total": self.judge_agreement.total},
            "episodes": self.reliability and self.reliability.as_json(),
            "stability": self.stability,
            "generator_offers": self.proposals,
            "usage": {role: asdict(usage) for role, usage in self.usage.items()},
            "run": self.run and {k: v for k, v in asdict(self.run).items() if k not in ("spec", "stage")},
        }


def _counts(tally: Tally) -> dict[str, Any]:
    right = asdict(tally.right.estimate) if tally.total else None
    return {**tally.counts, "right": right, "groups": tally.right.group_count}


def state(store: Store) -> State:
    if locks.has_worker(store.path):
        return "running"
    states = {run.state for run in runs.unfinished(store)}
    if "paused" in states and "running" not in states and not runs.is_importing(store):
        return "paused"
    return "interrupted" if states - {"failed"} else "idle"


def status(store: Store) -> Status:
    counts, reliability = totals.totals(store), episodes.reliability(store)
    return Status(
        state(store),
        settings.target_name(store),
        runs.latest(store),
        counts,
        totals.usage(store),
        totals.stability(store),
        labels.judge_agreement(store),
        totals.proposals(store),
        profiles.estimate(store),
        notes.cautions(store, counts),
        [
            *map(str, filter(None, [reliability])),
            *notes.on_scores(store),
            *notes.on_groups(store),
            *notes.on_columns(store),
            *notes.on_retests(store),
            *filter(None, [notes.on_disputes(store)]),
        ],
        settings.analyses(store, "set aside"),
        reliability,
        totals.mean_scores(store),
    )


def recent() -> list[tuple[Path, Status]]:
    found = []
    for path in home.recent():
        with contextlib.suppress(WorkbenchError), Store.open(path, read_only=True) as store:
            found.append((path, status(store)))
    return found
