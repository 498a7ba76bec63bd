"""A data set, whose modes are rules or topics, and are tested on the groups that were held out."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain, compress
from random import Random
from typing import Any

import numpy as np

from workbench.core import agreements
from workbench.core.records import Case, Result
from workbench.findings import embedding
from workbench.findings.populations.base import Found, Population, Sized
from workbench.findings.populations.topics import Embed, Topics
from workbench.generate import moves
from workbench.models import cluster
from workbench.modes import clusters, features, leaks, like_length, subjects
from workbench.modes.boundary import Boundary
from workbench.modes.candidates import Candidate, same_mode
from workbench.modes.errors import Errors
from workbench.modes.grid import Floats, Mask
from workbench.modes.grouping import find_column
from workbench.modes.mode import Basis, Counts, Mode, hit
from workbench.modes.rule_search import in_results
from workbench.modes.rule_search.in_results import Vocabulary
from workbench.modes.rule_search.rule_list import USUAL, Aim
from workbench.modes.topics import Vectors
from workbench.modes.trial import Trial
from workbench.store import readings, results, settings
from workbench.store.file import Store
from workbench.store.groups import column_of

_SAMPLED, _BATCH = 2_000, 10_000
_MOST_IN_ERRORS = 12
_OF_EPISODES = Aim(least_worth=-0.5)  # a log has few tasks, so a lead that half of them only hint at gets its test


class DataPopulation(Population):
    def __init__(
        self, store: Store, source: str, sample: Sequence[Result] | None = None, vectors: Embed | None = None
    ) -> None:
        super().__init__(store, source, sample)
        self._vectors = vectors
        self._covered, self._column = cache(self._find_covered), cache(self._compute_column)

    @cached_property
    def cases(self) -> list[Case]:
        """Its cases, asked or not."""
        asked = super().cases
        is_all = self._sample is not None or len(asked) == results.count(self.store, self.source)
        return asked if is_all else results.cases(self.store, self.source)

    @cached_property
    def glossary(self) -> dict[str, str]:
        return features.glossary(features.columns(self.cases, self._leaks), features.of_cases(self.cases))

    @cached_property
    def _leaks(self) -> list[str]:
        """The columns that the file's verdict comes from, and those written beside it."""
        reading, names = readings.every(self.store).get(self.source), (n for case in self.cases for n in case.values)
        return reading.mapping.leaking(dict.fromkeys(names), settings.running(self.store).use) if reading else []

    @cached_property
    def _columns(self) -> list[str]:
        """The names of the columns that a search may use."""
        aside = set(map(features.identifier, self.set_aside))
        return [name for name in features.columns(self.cases) if name not in aside]

    @cached_property
    def errors(self) -> Errors:
        return Errors(self.results, [*features.OPERANDS, *self._columns[:_MOST_IN_ERRORS]], self.phrasing.noun)

    @cached_property
    def _topics(self) -> Topics:
        return Topics(self.store, self.cases, {result.case.id for result in self.results}, self._vectors)

    @property
    def can_hold_out(self) -> bool:
        return True  # a search never touches the held-out groups

    @property
    def searchable(self) -> list[Result]:
        return self.not_held_out

    @cached_property
    def _place(self) -> dict[str, int]:
        return {case.id: at for at, case in enumerate(self.cases)}

    @cached_property
    def set_aside(self) -> dict[str, str]:
        run, found = settings.running(self.store), leaks.set_aside([r for r in self.results if not r.case.seed])
        if column := column_of(self.store, self.source):
            found[column] = "it names the groups"
        used, ignored = ([find_column(self.cases, name) for name in names] for names in (run.use, run.ignore))
        found |= dict.fromkeys(filter(None, ignored), "you asked for that")
        read = settings.get(self.store, "questions", {})  # a reader never saw a verdict
        aside = {name: why for name, why in found.items() if name not in used and name not in read}
        return aside | {name: aside.get(name, leaks.OF_THE_VERDICT) for name in self._leaks}

    def _compute_column(self, name: str) -> list[Any]:
        """A feature of every case. A large data set's is computed on the cluster, if there is one."""
        answered = {each.case.id: each for each in self.results} if features.side_of([name]) == "reply" else {}
        address = (
            agreements.cluster_if_agreed(settings.running(self.store).cluster) if len(self.cases) > _BATCH else None
        )
        given = [answered.get(case.id, case) for case in self.cases]
        return list(chain.from_iterable(cluster.in_batches(address, partial(features.column, name), given, _BATCH)))

    def _find_covered(self, boundary: Boundary) -> Mask:
        names = boundary.names
        columns = zip(*map(self._column, names), strict=True) if names else [()] * len(self.cases)
        rows = [dict(zip(names, values, strict=True)) for values in columns]
        return np.array(boundary.contains_given(self.cases, rows), dtype=bool)

    def covers(self, boundary: Boundary) -> Mask:
        return self._covered(boundary)

    def contains(self, boundary: Boundary, some: Sequence[Result]) -> list[bool]:
        return list(self.covers(boundary)[[self._place[result.case.id] for result in some]].tolist())

    def members(self, boundary: Boundary) -> list[str]:
        return [case.id for case in compress(self.cases, self.covers(boundary))]

    def failing(self, mode: Mode) -> Floats:
        hits = {result.case.id: hit(result, mode.counts) for result in self.results}
        return np.array([hits.get(case.id) for case in self.cases], dtype=float)

    def candidates(
        self, seen: Sequence[Result], known: Sequence[Mode], counts: Counts, aim: Aim = USUAL
    ) -> Iterator[Found]:
        """The rules and topics that explain most. A known topic hides nothing, as a sharp rule may lie in it."""
        template, rivals = Mode(self.source, None, counts=counts), [mode for mode in known if mode.counts == counts]
        judged = in_results.sample(seen, template)
        if sum(bool(hit(result, counts)) for result in judged) < in_results.FEWEST_FAILURES:
            return
        explained = np.zeros(len(self.cases), dtype=bool)
        for mode in rivals:
            explained |= self.covers(mode.boundary) & (not mode.boundary.is_topic)
        explained = explained[[self._place[result.case.id] for result in judged]]
        named, strata = features.on_side("prompt"), []
        if self.has_episodes:
            named = [name for name in features.on_side("episode", of_episodes=True) if name != "step_count"]
            aim = _OF_EPISODES if aim is USUAL else aim
            strata = like_length.strata([result.case for result in judged], most=6)
        vocabulary = Vocabulary(named, self._columns, self.own_features("prompt", "episode"))

        def search(weak: Sequence[frozenset[str]]) -> list[Candidate]:
            return in_results.search(template, judged, replace(vocabulary, topics=weak), aim, explained, strata)

        found = search([] if self.has_episodes else self._topics.weak(seen, counts))
        if any(each.mode.boundary.is_topic for each in found) and self._topics.refine():
            found = search(self._topics.weak(seen, counts))
        topics = [(mode, self.covers(mode.boundary)) for mode in rivals if mode.boundary.is_topic]
        for candidate, rows in map(self._found, found):
            if not (candidate.mode.boundary.is_topic and same_mode(rows, topics)):
                yield candidate, rows

    def trials(self, sized: Sized, known: Container[str], rng: Random, early: Sequence[Case] = ()) -> list[Trial]:
        """Trials on the held-out groups. Where a move can carry a case inside, their variants are made too."""
        trials, planned = [], set[str]()
        for mode, count in sized:
            if mode.basis is Basis.ALL_SEEN or mode.boundary.side != "prompt":
                trials.append(Trial(mode) if mode.basis is Basis.ALL_SEEN else self.recorded_trial(mode))
                continue
            is_of_moves = mode.boundary.depends_on_moves or not mode.boundary.members(self.held_out)
            seeds = self.held_out[:_SAMPLED] if is_of_moves else []
            variants = mode.boundary.members([each for case in seeds if not case.seed for each in moves.variants(case)])
            trials.append(self.held_out_trial(mode, count, variants, planned))
            planned |= {case.id for case in trials[-1].cases}
        return trials

    def extended(self, boundary: Boundary, written: Sequence[Case]) -> Boundary:
        """The boundary over newly written cases too. A topic takes in each one whose nearest old case it holds."""
        if boundary.topic is None:
            return boundary
        vectors = embedding.rough(self.store, [case.prompt for case in (*written, *self.cases)])
        nearest = np.argmax(vectors[: len(written)] @ vectors[len(written) :].T, axis=1)
        return replace(
            boundary, topic=boundary.topic | {c.id for c in compress(written, self.covers(boundary)[nearest])}
        )

    @cached_property
    def points(self) -> Vectors:
        if self.has_episodes:
            from workbench.modes import rough_vectors  # here, since it loads SciPy

            return rough_vectors.of_episodes([result.case for result in self.results])
        return self._topics.vectors_of([result.case for result in self.results])

    def _named(self, mode: Mode, inside: Sequence[bool]) -> Mode:
        if not mode.boundary.is_topic or mode.boundary.subject:
            return mode
        prompts, rows = [result.case.prompt for result in self.results], np.array(inside, dtype=bool)
        central = prompts[np.flatnonzero(rows)[clusters.by_centrality(self.points[rows])[0]]] if rows.any() else ""
        return replace(mode, boundary=replace(mode.boundary, subject=subjects.subject(prompts, rows, central)))
