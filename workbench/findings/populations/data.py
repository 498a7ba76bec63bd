"""A data set, whose modes are rules or topics, and are tested on the groups that were held out."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import compress
from random import Random

import numpy as np

from workbench.core import groups
from workbench.core.records import Case, Result, originals
from workbench.findings.embedding import embed
from workbench.findings.populations.base import Found, Population, Sized
from workbench.generate import moves
from workbench.modes import clusters, features, leaks, subjects, topics
from workbench.modes.boundary import Boundary
from workbench.modes.candidates import Candidate, best_explanations, find_rules
from workbench.modes.describe import describe
from workbench.modes.grid import Codes, Grid, Mask
from workbench.modes.grouping import find_column, thinned
from workbench.modes.mode import Counts, Mode, hit
from workbench.modes.trial import Trial
from workbench.store import results, settings
from workbench.store.file import Store
from workbench.store.groups import column_of

Embed = Callable[[Sequence[str]], topics.Vectors]
_SAMPLED = 2_000
_MOST_UNASKED = 10_000  # of the cases that wait to be asked, those that are worth embedding


class DataPopulation(Population):
    def __init__(
        self, store: Store, source: str, sample: Sequence[Result] | None = None, vectors: Embed | None = None
    ) -> None:
        super().__init__(store, source, sample)
        self._vectors = vectors or partial(embed, store)
        self._covered = cache(lambda boundary: np.array(boundary.contains(self.cases), dtype=bool))

    @cached_property
    def cases(self) -> list[Case]:
        """Its cases, asked or not."""
        return results.cases(self.store, self.source) if self._sample is None else super().cases

    @property
    def glossary(self) -> dict[str, str]:
        return features.glossary(self.cases)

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
        return {name: why for name, why in found.items() if name not in used}

    def _thinned(self, seen: Sequence[Result], counts: Counts) -> set[str]:
        """The ids of as many of each group's cases as it is worth, or a search would fit its accidents as causes."""
        firsts = [result for result in seen if result.case.original == result.case.id]
        alike = groups.likeness(groups.shapes_of((each.case.group, bool(hit(each, counts))) for each in firsts))
        answered = {result.case.id for result in self.results}
        return thinned(sorted(originals(self.cases), key=lambda case: (case.id not in answered, case.id)), alike)

    @cached_property
    def _grid(self) -> tuple[Grid, Codes]:
        rows = features.rows(self.cases)
        grid = Grid.over(rows, set(map(features.identifier, self.set_aside))).priced(
            {name: each.cost for name, each in features.FEATURES.items()}
        )
        return grid, grid.encode(rows)

    def covers(self, boundary: Boundary) -> Mask:
        return self._covered(boundary)

    def members(self, boundary: Boundary) -> list[str]:
        return [case.id for case in compress(self.cases, self.covers(boundary))]

    def candidates(self, seen: Sequence[Result], known: Sequence[Mode], counts: Counts) -> Iterator[Found]:
        """The rules and topics that explain most. A rule that only stands in for topics gets what they leave."""
        seen = [result for result in seen if hit(result, counts) is not None]
        standing = self._thinned(seen, counts)
        seen = [result for result in seen if result.case.id in standing or result.case.original in standing]
        failed = np.array([hit(result, counts) for result in seen], dtype=bool)
        if failed.sum() < 3:
            return
        template = Mode(self.source, None, counts=counts)
        boundaries = [mode.boundary for mode in known if mode.counts == counts]
        covered = [(each, self.covers(each)) for each in boundaries if not each.is_topic]
        rules = find_rules(template, seen, *self._grid, covered, self.seed)
        weak = list(self._topics(template, [r for r in seen if r.case.original == r.case.id], standing))
        places = np.array([self._place[result.case.id] for result in seen])
        first, proxies = list(weak), list[Found]()
        for rule in rules:
            boundary = rule.mode.boundary
            rows = self.covers(boundary)
            is_proxy = topics.is_proxy(rows[places], [topic[places] for _, topic in weak], failed, boundary.is_in_text)
            (proxies if is_proxy else first).append((rule, rows))
        explained = list(map(self.covers, boundaries))
        best = best_explanations(first, explained, places, failed)
        explained += [rows for _, rows in best]
        left = ~np.any(explained, axis=0) if explained else np.ones(len(self.cases), dtype=bool)
        proxies = [each for each in proxies if left[each[1]].mean() > 0.5]
        yield from [*best, *best_explanations(proxies, explained, places, failed)]

    def _topics(self, template: Mode, seen: Sequence[Result], standing: Container[str]) -> Iterator[Found]:
        """The weak topics among the `standing` cases. Any other goes with the first of these in its group."""
        by_id, answered = {result.case.id: result for result in seen}, {result.case.id for result in self.results}
        unasked = set(sorted(case.id for case in self.cases if case.id not in answered)[:_MOST_UNASKED])
        seeds = [case for case in self.cases if case.id in standing and (case.id in answered or case.id in unasked)]
        first = {case.group: case.id for case in reversed(seeds)}
        ordered = [by_id[case.id] for case in seeds if case.id in by_id]
        failed = np.array([hit(result, template.counts) for result in ordered], dtype=bool)
        if not topics.is_enough(failed):
            return
        asked = np.array([case.id in by_id for case in seeds])
        symptoms = [result.symptom for result in compress(ordered, failed)]
        for topic in topics.weak_topics(self._vectors([case.prompt for case in seeds]), asked, failed, symptoms):
            if (inside := topic[asked]).any() and not inside.all():
                ids = {case.id for case in compress(seeds, topic)}
                ids |= {c.id for c in originals(self.cases) if c.id not in standing and first.get(c.group) in ids}
                boundary = Boundary(topic=frozenset(ids))
                mode = replace(template, boundary=boundary, share=float(topic.mean()))
                yield (
                    Candidate(mode, float(failed[inside].mean()), float(failed[~inside].mean())),
                    self.covers(boundary),
                )

    def trials(self, sized: Sized, known: Container[str], rng: Random, early: Sequence[Case] = ()) -> list[Trial]:
        """Trials on the held-out groups. Where a move can carry a case inside, their variants are made too."""
        trials, planned = [], set[str]()
        for mode, count in sized:
            seeds = self.held_out[:_SAMPLED] if mode.boundary.depends_on_moves else []
            variants = mode.boundary.members([each for case in seeds if not case.seed for each in moves.variants(case)])
            trials.append(self.held_out_trial(mode, count, variants, planned))
            planned |= {case.id for case in trials[-1].cases}
        return trials

    def extended(self, boundary: Boundary, written: Sequence[Case]) -> Boundary:
        """The boundary over newly written cases too. A topic takes in each one whose nearest old case it holds."""
        if boundary.topic is None:
            return boundary
        new, old = (self._vectors([case.prompt for case in cases]) for cases in (written, self.cases))
        joining = compress(written, self.covers(boundary)[np.argmax(new @ old.T, axis=1)])
        return replace(boundary, topic=boundary.topic | {case.id for case in joining})

    def described(self, mode: Mode) -> Mode:
        places = [self._place[result.case.id] for result in self.results]
        inside, prompts = self.covers(mode.boundary)[places], [self.cases[at].prompt for at in places]
        vectors = self._vectors([self.cases[self._place.get(self.cases[at].original, at)].prompt for at in places])
        if mode.boundary.is_topic and not mode.boundary.subject:
            central = np.flatnonzero(inside)[clusters.by_centrality(vectors[inside])[0]] if inside.any() else None
            subject = subjects.subject(prompts, inside, "" if central is None else prompts[central])
            mode = replace(mode, boundary=replace(mode.boundary, subject=subject))
        return describe(mode, self.results, inside.tolist(), vectors)
