"""An import: takes in recorded replies, and checks them. To resume, it reads its file again."""

import asyncio
import os
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

from workbench.core import progress
from workbench.core.errors import Interrupted, Paused, PausedByUser, WorkbenchError
from workbench.core.records import Case, Reply, Verdict, digest
from workbench.core.text import counted
from workbench.findings import groups
from workbench.logs.data import DataSet, Reading
from workbench.logs.logs import read_recorded
from workbench.runs import checking
from workbench.runs.job import Job
from workbench.runs.kind import RunKind
from workbench.store import results, runs, settings
from workbench.store.file import Store

_UNNAMED = "recorded replies"
_read: dict[str, DataSet] = {}  # the file that this process has just read, by its hash


class Import(RunKind):
    name = "import"
    file: str  # from the session's folder
    content: str  # a hash of its rows, so that neither a changed file nor a stranger's session brings in others
    columns: dict[str, str]
    encoding: str | None
    model: str | None
    first_option: str | None = None
    episodes: bool | None = None
    scores: str | None = None

    @classmethod
    def plan(cls, store: Store, data: DataSet, path: Path, reading: Reading, model: str | None) -> int:
        """Queues the import of a file that has been read. It replaces any unfinished import of that file."""
        file, content = os.path.relpath(path.resolve(), store.path.resolve().parent), _hash(data)
        spec = cls(file=file, content=content, model=model, **asdict(reading))
        _read.clear()
        _read[content] = data
        with store.writing():
            _claim(store, model or data.model)
            for run in runs.unfinished(store):
                if run.kind == cls.name and (file == run.spec["file"] or content == run.spec["content"]):
                    runs.update(store, run.id, state="cancelled")
            return spec.submit(store)

    async def run(self, job: Job) -> str:
        job.phase("reading")
        store = job.store
        data = _read.pop(self.content, None) or await asyncio.to_thread(self._read_again, store.path)
        _claim(store, self.model or data.model)
        stored = [(r.case, r.reply) for _, variant, _, r in results.every_reply(store) if variant == results.TARGET]
        fresh = _new_episodes(data, stored) if data.rows[0][0].episode else _new_rows(data, stored)
        with groups.found_meanwhile(store, data.cases if fresh else ()) as ready:
            await _take_in(job, fresh, len(data.rows), Counter(case.id for case, _ in stored))
            job.phase("finding groups")
            (groups.retest_due if fresh else groups.refresh)(store, ready=ready)
        nouns = ("new episode", "") if data.rows[0][0].episode else ("new reply", "new replies")
        return f"Imported {counted(len(fresh), *nouns)} from {Path(self.file).name}."

    def _read_again(self, session: Path) -> DataSet:
        path = session.resolve().parent / self.file
        reading = Reading(self.columns, self.encoding, self.first_option, self.episodes, self.scores)
        try:
            data = read_recorded(path, reading, self.model)
        except WorkbenchError:
            data = None
        if not data or _hash(data) != self.content:
            raise Paused(
                f"The import cannot go on, as {path} has moved or changed.",
                "Run `workbench import` on it again, which adds only the rows that are missing.",
            )
        return data


async def _take_in(job: Job, fresh: list[tuple[Case, Reply]], total: int, repeats: Counter[str]) -> None:
    """Checks and stores the rows that are new, out of a file's `total`."""
    known = results.known_ids(job.store)
    with progress.task("Importing", len(fresh)) as task:

        def done() -> str:
            return f"{total - len(fresh) + task.done:,} of {counted(total, 'row')}"

        job.phase(f"importing, {done()}")
        try:
            async for batch, verdicts in checking.in_batches(job, fresh):
                if job.clients.stopped:  # Ctrl-C also ends the sandbox, which spoils the verdicts on code
                    raise job.clients.stopped
                _add(job.store, [(*row, each) for row, each in zip(batch, verdicts, strict=True)], known, repeats)
                task.advance(len(batch))
                job.phase(f"importing, {done()}")
        except PausedByUser:
            raise Interrupted(f"The import was stopped at {done()}.", "`workbench resume` carries on.") from None


def _add(store: Store, rows: list[tuple[Case, Reply, Verdict]], known: set[str], repeats: Counter[str]) -> None:
    """Stores checked rows. It keeps up the ids that are `known`, and the `repeats` that each case has."""
    new: list[tuple[Case, Reply, Verdict]] = []
    again: list[tuple[Case, Reply, Verdict]] = []
    for row in rows:
        (again if row[0].id in known else new).append(row)
        known.add(row[0].id)
    repeats.update(case.id for case, _, _ in new)
    with store.writing():
        results.add_recorded(store, new)
        for case, reply, verdict in again:
            if case.episode and repeats[case.id]:
                results.replace_episode(store, case, reply, verdict)
            else:
                seq = results.add_case(store, case, "baseline")
                results.add_reply(store, seq, reply, verdict, None, repeat=repeats[case.id])
                repeats[case.id] += 1


def require_replies(data: DataSet) -> None:
    if all(reply is None for _, reply in data.rows):
        raise WorkbenchError(
            f"{data.name} has no responses or scores to import.",
            "Name their column with --response-column or --score-column, or ask a model with `baseline --data`.",
        )


def _hash(data: DataSet) -> str:
    return digest([(case.id, reply and (len(reply.text), reply.text[-40:], reply.score)) for case, reply in data.rows])


def _claim(store: Store, name: str | None) -> None:
    """Records whose replies these are. A second model is refused, or the pass rate would mean nothing."""
    recorded, target = settings.get(store, "recorded"), settings.model(store, "target")
    holder = recorded or (target.model if target else _UNNAMED)
    if name and results.has_replies(store) and holder not in (_UNNAMED, name):
        raise WorkbenchError(
            f"{store.path} holds replies from {holder}, not {name}.",
            f"Import into a new session, or give --name {holder} if they are the same model.",
        )
    settings.put(store, "recorded", name or holder)


def _new_rows(data: DataSet, stored: list[tuple[Case, Reply]]) -> list[tuple[Case, Reply]]:
    """The rows that are new. Each stored reply excuses one equal row, so a file that has grown adds only its growth."""
    unmatched = Counter((case.id, reply.text, reply.score) for case, reply in stored)
    fresh = []
    for case, given in data.rows:
        reply = given or Reply("")
        if unmatched and unmatched[case.id, reply.text, reply.score]:
            unmatched[case.id, reply.text, reply.score] -= 1
        else:
            fresh.append((case, reply))
    return fresh


def _new_episodes(data: DataSet, stored: list[tuple[Case, Reply]]) -> list[tuple[Case, Reply]]:
    """The episodes that are new, or newly scored. One whose id another file's episode has taken gets its own."""
    known, fresh = {case.id: (case.episode, reply.score) for case, reply in reversed(stored)}, []
    for case, given in data.rows:
        reply = given or Reply("")
        if case.episode and known.get(case.id, (None,))[0] not in (None, case.episode):
            case = replace(case, pinned_id=digest(case.id, case.episode.stored))
        episode, score = known.get(case.id, (None, None))
        if not episode or reply.score not in (None, score):
            fresh.append((case, reply))
    return fresh
