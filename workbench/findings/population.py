"""One family or data set of a session, loaded for finding, testing and describing its modes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from workbench.cases import rules
from workbench.cases.features import rule_values
from workbench.core.investigation import Mode, hit
from workbench.core.records import Case, Result, Values
from workbench.findings import families
from workbench.findings.embedding import embed
from workbench.modes import candidates, clusters, subjects, topics
from workbench.modes.candidates import Candidate
from workbench.modes.describe import describe
from workbench.modes.grid import Codes, Grid, Mask
from workbench.modes.space import Space, pool_size
from workbench.store import modes, results, settings
from workbench.store.file import Store

TEXT_FEATURES = {"words", "numbers", "negation"}
_OUTCOMES = ("score", "correct", "pass", "success", "verdict", "reason", "error", "grade", "label", "match")


def survey(store: Store, source: str) -> FamilySurvey | DataSurvey:
    return FamilySurvey(store, source) if source in settings.families(store) else DataSurvey(store, source)


class Survey:
    def __init__(self, store: Store, source: str) -> None:
        self.store, self.source = store, source
        self.seed = settings.running(store).seed

    @cached_property
    def results(self) -> list[Result]:
        return list(results.first_results(self.store, self.source))


class FamilySurvey(Survey):
    @cached_property
    def results(self) -> list[Result]:
        return [result for result in super().results if result.case.family]

    @property
    def names(self) -> list[str]:
        """What a rule may name."""
        return families.current(self.store, self.source).names

    @cached_property
    def space(self) -> Space:
        return Space(families.current(self.store, self.source), pool_size(len(self.results) / 2), self.seed)

    def covers(self, mode: Mode) -> Mask:
        """Which rows of a uniform sample are inside the mode."""
        return self.space.covers(mode.rule or "False")

    def find(self, seen: Sequence[Result], known: Sequence[Mode], counts: str) -> Iterator[tuple[Candidate, Mask]]:
        if sum(bool(hit(result, counts)) for result in seen) >= 3:
            covered = [(mode.rule or "False", self.covers(mode)) for mode in known if mode.counts == counts]
            template = Mode(self.source, self.source, None, counts=counts)
            for found in candidates.find_rules(template, seen, self.space.grid, self.space.codes, covered, self.seed):
                yield found, self.covers(found.mode)

    def described(self, mode: Mode) -> tuple[Mode, list[str]]:
        """The mode as it now stands, and the ids of its cases."""
        inside = rules.holds(mode.rule or "False", [result.case.values for result in self.results])
        ids = [result.case.id for result, held in zip(self.results, inside, strict=True) if held]
        return describe(mode, self.results, inside, self._points), ids

    @cached_property
    def _points(self) -> np.ndarray:
        family = families.current(self.store, self.source)
        rows = [result.case.values for result in self.results]
        grid = Grid.over(rows, skip=family.opaque) if rows else Grid(())
        return clusters.coordinates(grid, grid.encode(rows))


class DataSurvey(Survey):
    @cached_property
    def cases(self) -> list[Case]:
        return results.cases(self.store, self.source)

    @cached_property
    def rows(self) -> list[Values]:
        return [rule_values(case) for case in self.cases]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row))

    @cached_property
    def _place(self) -> dict[str, int]:
        return {case.id: at for at, case in enumerate(self.cases)}

    @cached_property
    def _seeds(self) -> list[Case]:
        return [case for case in self.cases if case.group == case.id or case.group not in self._place]

    @cached_property
    def _grid(self) -> tuple[Grid, Codes]:
        # A column that records the outcome, or numbers the rows, would explain everything and say nothing.
        names = dict.fromkeys(name for row in self.rows[:2000] for name in row)
        skip = [name for name in names if set(name.lower().split("_")) & {*_OUTCOMES, "id", "idx", "index"}]
        grid = Grid.over(self.rows, skip=skip)
        return grid, grid.encode(self.rows)

    def vectors(self, prompts: Sequence[str]) -> topics.Vectors:
        return embed(self.store, prompts)

    def covers(self, mode: Mode) -> Mask:
        if mode.rule:
            return np.array(rules.holds(mode.rule, self.rows), dtype=bool)
        return self._with_variants(set(modes.case_ids(self.store, mode.id)))

    def _with_variants(self, ids: Collection[str]) -> Mask:
        return np.array([case.id in ids or case.group in ids for case in self.cases], dtype=bool)

    def find(self, seen: Sequence[Result], known: Sequence[Mode], counts: str) -> Iterator[tuple[Candidate, Mask]]:
        """Rules and topics compete. A rule that only stands in for topics gets what they leave unexplained."""
        seen = [result for result in seen if hit(result, counts) is not None]
        if sum(bool(hit(result, counts)) for result in seen) < 3:
            return
        template = Mode(self.source, None, None, counts=counts)
        known = [mode for mode in known if mode.counts == counts]
        covered = [(mode.rule, self.covers(mode)) for mode in known if mode.rule]
        found = candidates.find_rules(template, seen, *self._grid, covered, self.seed)
        ruled = [(each, self.covers(each.mode)) for each in found]
        originals = [result for result in seen if result.case.group == result.case.id]
        weak = list(self._topics(template, originals))
        places = np.array([self._place[result.case.id] for result in seen])
        failed = np.array([hit(result, counts) for result in seen], dtype=bool)
        first = list(weak)
        proxies: list[tuple[Candidate, Mask]] = []
        for candidate, rows in ruled:
            about_text = set(rules.names_in(candidate.mode.rule or "")) <= TEXT_FEATURES
            is_proxy = topics.is_proxy(rows[places], [topic[places] for _, topic in weak], failed, about_text)
            (proxies if is_proxy else first).append((candidate, rows))
        explained = [self.covers(mode) for mode in known]
        kept = candidates.best_explanations(first, explained, places, failed)
        explained += [rows for _, rows in kept]
        left = ~np.any(explained, axis=0) if explained else np.ones(len(self.cases), dtype=bool)
        proxies = [each for each in proxies if left[each[1]].mean() > 0.5]
        yield from [*kept, *candidates.best_explanations(proxies, explained, places, failed)]

    def _topics(self, template: Mode, seen: Sequence[Result]) -> Iterator[tuple[Candidate, Mask]]:
        by_id = {result.case.id: result for result in seen}
        ordered = [by_id[case.id] for case in self._seeds if case.id in by_id]
        failed = np.array([hit(result, template.counts) for result in ordered], dtype=bool)
        if not topics.is_enough(failed):
            return
        asked = np.array([case.id in by_id for case in self._seeds])
        symptoms = [result.symptom for result, bad in zip(ordered, failed, strict=True) if bad]
        for topic in topics.weak_topics(self.vectors([case.prompt for case in self._seeds]), asked, failed, symptoms):
            if (inside := topic[asked]).any() and not inside.all():
                mode = replace(template, share=float(topic.mean()))
                rows = self._with_variants({case.id for case, held in zip(self._seeds, topic, strict=True) if held})
                yield Candidate(mode, float(failed[inside].mean()), float(failed[~inside].mean())), rows

    def ids(self, rows: Mask) -> list[str]:
        return [case.id for case, held in zip(self.cases, rows, strict=True) if held]

    def described(self, mode: Mode) -> tuple[Mode, list[str]]:
        rows = self.covers(mode)
        inside = np.array([rows[self._place[result.case.id]] for result in self.results], dtype=bool)
        prompts = [result.case.prompt for result in self.results]
        vectors = self.vectors(
            [self.cases[self._place.get(r.case.group, self._place[r.case.id])].prompt for r in self.results],
        )
        subject = "" if mode.rule else settings.analysis(self.store, "subject", str(mode.id))
        if not mode.rule and not subject:
            central = np.flatnonzero(inside)[clusters.by_centrality(vectors[inside])[0]] if inside.any() else None
            subject = subjects.subject(prompts, inside, "" if central is None else prompts[central])
        return describe(mode, self.results, inside.tolist(), vectors, subject), self.ids(rows)
