"""A session's episodes by task, and how reliably each task passes."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from math import comb
from statistics import fmean
from typing import Any

from workbench.core.statistics.stats import Rate
from workbench.core.text import canonical, counted
from workbench.store import kept
from workbench.store.file import Store

_MOST_TRIALS = 8
# Whether the episode `t` is a trial of the task of `c`. A group holds several tasks, unless a column of tasks made it.
SAME_TASK = """(t.source, t.leader) = (c.source, c.leader) AND (t.prompt = c.prompt OR c.source IN (
    SELECT subject FROM analyses WHERE kind = 'groups' AND json_extract(result, '$.column') > ''
       AND NOT coalesce(json_extract(result, '$.by_content'), 0)))"""


@dataclass(frozen=True)
class Reliability:
    """How often an agent passes each of its tasks, over that task's trials."""

    episodes: int
    tasks: Mapping[str, Rate]  # the share of each task's verified trials that passed

    @property
    def pass_k(self) -> list[float]:
        """For each k that most tasks have trials for, the chance that all of k trials of a task pass."""
        sizes = sorted(rate.total for rate in self.tasks.values())
        ks = range(1, min(_MOST_TRIALS, sizes[len(sizes) // 2]) + 1) if sizes else ()
        return [fmean(comb(r.count, k) / comb(r.total, k) for r in self.tasks.values() if r.total >= k) for k in ks]

    @property
    def by_outcome(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {"always": [], "sometimes": [], "never": []}
        for task, rate in self.tasks.items():
            found["never" if not rate.count else "always" if rate.count == rate.total else "sometimes"].append(task)
        return found

    def __str__(self) -> str:
        if len(self.pass_k) < 2:
            return f"{counted(self.episodes, 'episode')}."
        shares = ", ".join(f"pass^{k} {share:.0%}" for k, share in enumerate(self.pass_k, start=1))
        counts = ", ".join(f"{len(tasks):,} {name}" for name, tasks in self.by_outcome.items())
        size = f"{counted(self.episodes, 'episode')} of {counted(len(self.tasks), 'task')}"
        return f"{size}: {shares}. Tasks that pass: {counts} (filters: is:always, is:sometimes, is:never)."

    def as_json(self) -> dict[str, Any]:
        return {"episodes": self.episodes, "tasks": len(self.tasks), "pass_k": self.pass_k, **self.by_outcome}


def sources(store: Store) -> list[str]:
    """The data sets that hold episodes."""
    return store.column("SELECT DISTINCT source FROM episodes CROSS JOIN cases ON seq = case_seq")


def tasks(store: Store) -> dict[str, tuple[str, str]]:
    """Each episode's task and verdict. A task goes by its column, or else by its first request."""
    columns = {source: found.column for source, found in kept.GROUPS.every(store).items() if not found.by_content}
    rows = store.rows(
        """SELECT c.id, c.source, c.verdict, c.prompt,
                  (SELECT json_group_object(key, atom) FROM json_each(c."values"))
           FROM episodes CROSS JOIN cases c ON c.seq = case_seq ORDER BY c.seq"""
    )
    found = {}
    for case_id, source, verdict, request, values in rows:
        named = {canonical(name): value for name, value in json.loads(values).items()}
        names = (named.get(canonical(each)) for each in (columns.get(source), "task_id", "task") if each)
        found[case_id] = str(next((each for each in names if each is not None), request)), verdict
    return found


def reliability(store: Store) -> Reliability | None:
    """The reliability of the session's agent, or None if it holds no episodes."""
    verdicts: dict[str, list[str]] = {}
    for task, verdict in (listed := tasks(store).values()):
        if verdict in ("pass", "fail"):
            verdicts.setdefault(task, []).append(verdict)
    rates = {task: Rate(each.count("pass"), len(each)) for task, each in verdicts.items()}
    return Reliability(len(listed), rates) if listed else None


def trials_of(store: Store, case_id: str) -> list[tuple[str, str]]:
    """The id and verdict of each trial of an episode's task, itself included."""
    sql = f"""SELECT t.id, t.verdict FROM cases c
             JOIN cases t ON t.id = c.id OR ({SAME_TASK})
             WHERE c.id = ? ORDER BY t.seq"""
    return list(map(tuple, store.rows(sql, [case_id])))
