"""Totals, always counted from rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from workbench.checks.attempt import NO_REFERENCE
from workbench.core.records import digest
from workbench.core.statistics import groups
from workbench.core.statistics.stats import Tally
from workbench.core.text import counted
from workbench.store import kept
from workbench.store.cases.filters import WRONG
from workbench.store.file import Parameters, Store

_MOST_SETS = 60
_REPEATED = """(SELECT DISTINCT case_seq FROM replies INDEXED BY replies_repeated WHERE repeat > 0 AND variant = '')
    CROSS JOIN replies r USING (case_seq) CROSS JOIN verdicts v ON v.reply = r.id"""


@dataclass(frozen=True)
class Usage:
    """What the calls of one role have taken."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # None when no call has a known price

    @property
    def spent(self) -> str:
        if self.cost is None:
            return "cost unknown"
        return f"${self.cost:.4f}" if 0 < self.cost < 0.1 else f"${self.cost:,.2f}"

    def __str__(self) -> str:
        return f"{self.calls:,} calls, {self.input_tokens + self.output_tokens:,} tokens, {self.spent}"


@dataclass(frozen=True)
class Totals:
    """The session's verdicts. The baseline is kept apart, as a search picks its cases for being hard."""

    baseline: dict[str, Tally]  # by source
    searched: dict[str, Tally]
    unverified: dict[str, int]  # by cause
    labelled: int = 0  # by a person

    @property
    def is_unjudged(self) -> bool:
        """Whether most replies have nothing to be checked by, and some await a person. No share right can be told."""
        unread = self.unverified.get(NO_REFERENCE, 0)
        return bool(unread) and 2 * (unread + self.labelled) > self.overall.total

    @property
    def progress(self) -> str:
        """How far a person has come with such a log."""
        tally = self.overall
        return (
            f"{tally.passed + tally.failed:,} of {counted(tally.total, 'reply', 'replies')} read, {tally.failed:,} bad"
        )

    @property
    def of_baseline(self) -> Tally:
        return sum(self.baseline.values(), Tally())

    @property
    def of_search(self) -> Tally:
        return sum(self.searched.values(), Tally())

    @property
    def overall(self) -> Tally:
        return self.of_baseline + self.of_search


def _tallies(rows: Iterable[tuple[Any, str, int]]) -> dict[Any, Tally]:
    counts: dict[Any, Counter[str]] = defaultdict(Counter)
    for group, verdict, count in rows:
        counts[group][verdict] += count
    return {group: Tally(each["pass"], each["fail"], each["unverified"]) for group, each in counts.items()}


def _shapes(store: Store, cases: str, parameters: Parameters = ()) -> dict[Any, groups.Shapes]:
    """By name, the shapes of the groups among the rows of a query that gives a `name`, a `leader` and a `verdict`."""
    shapes: dict[Any, dict[tuple[int, int], int]] = defaultdict(dict)
    each = f"SELECT name, sum(verdict = 'pass') AS hits, count(*) AS size FROM ({cases}) WHERE verdict > ''"
    sql = f"SELECT name, hits, size, count(*) FROM ({each} AND leader > '' GROUP BY name, leader) GROUP BY 1, 2, 3"
    for name, hits, size, count in store.rows(sql, parameters):
        shapes[name][hits, size] = count
    return dict(shapes)


def _with_groups(tallies: dict[Any, Tally], shapes: dict[Any, groups.Shapes]) -> dict[Any, Tally]:
    return {name: groups.allowing_for(tally, shapes.get(name, {})) for name, tally in tallies.items()}


def totals(store: Store) -> Totals:
    """Counts every answered case once, by the target's first reply."""
    rows = store.rows(
        "SELECT verdict, origin, source, symptom, count(*) FROM cases WHERE verdict > '' GROUP BY 1, 2, 3, 4"
    )
    causes: Counter[str] = Counter()
    for verdict, _, _, symptom, count in rows:
        if verdict == "unverified":
            causes[symptom] += count
    counted = sorted((source, verdict, count, origin == "baseline") for verdict, origin, source, _, count in rows)
    baseline, searched = (
        _tallies((source, verdict, count) for source, verdict, count, is_baseline in counted if is_baseline == wanted)
        for wanted in (True, False)
    )
    shared = _shapes(
        store, "SELECT source AS name, leader, verdict FROM cases WHERE leader > '' AND origin = 'baseline'"
    )
    labelled = store.value("SELECT count(*) FROM labels")
    return Totals(_with_groups(baseline, shared), searched, dict(causes.most_common()), labelled)


def gone_wrong(store: Store) -> tuple[int, int]:
    """How many cases failed, and how many more got no whole answer."""
    ((failed, every),) = store.rows(f"SELECT total(verdict = 'fail'), count(*) FROM cases c WHERE {WRONG}")
    return int(failed), every - int(failed)


def lacks_references(store: Store) -> bool:
    """Whether any reply has nothing to be checked by. This takes no counting."""
    return bool(store.value("SELECT 1 FROM cases WHERE verdict = 'unverified' AND symptom = ? LIMIT 1", [NO_REFERENCE]))


def by_metadata(store: Store) -> dict[str, dict[Any, Tally]]:
    """The baseline by each metadata column that sorts its cases into a few sets."""
    sample = store.rows(
        """SELECT key, count(DISTINCT atom), count(*), max(length(atom))
           FROM (SELECT "values" AS json FROM cases WHERE family IS NULL AND origin = 'baseline' LIMIT 2000) c,
           json_each(c.json) WHERE atom IS NOT NULL GROUP BY key"""
    )
    names = [key for key, kinds, rows, width in sample if kinds <= min(_MOST_SETS, rows / 3) and width <= 60]
    cases = """SELECT iif(type IN ('true', 'false'), type, atom) AS name, leader, verdict
               FROM cases, json_each("values")
               WHERE key = ? AND atom IS NOT NULL AND family IS NULL AND origin = 'baseline' AND verdict > '' """
    found = {}
    for name in names[:4]:
        tallies = _tallies(
            map(tuple, store.rows(f"SELECT name, verdict, count(*) FROM ({cases}) GROUP BY 1, 2", [name]))
        )
        if 1 < len(tallies) <= _MOST_SETS:
            found[name] = _with_groups(tallies, _shapes(store, cases, [name]))
    return found


def stability(store: Store) -> dict[str, int]:
    """Among the cases that were asked more than once, those that always failed, sometimes failed and never failed."""
    rows = store.rows(
        f"""SELECT sum(v.verdict = 'fail'), sum(v.verdict = 'pass') FROM {_REPEATED}
            WHERE r.variant = '' GROUP BY r.case_seq"""
    )
    kinds = Counter(
        "flaky" if fails and passes else "stable_failures" if fails else "stable_passes"
        for fails, passes in rows
        if fails or passes
    )
    return {name: kinds[name] for name in ("stable_failures", "flaky", "stable_passes")} if rows else {}


def gain_by_repeats(store: Store) -> float:
    """How many more of the baseline's cases would be right, if each counted by the share of its replies that are."""
    return float(
        store.value(
            f"""SELECT total(gain) FROM (
                    SELECT avg(iif(r.repeat, v.verdict, c.verdict) = 'pass') - (c.verdict = 'pass') AS gain
                    FROM {_REPEATED} CROSS JOIN cases c ON c.seq = r.case_seq
                    WHERE r.variant = '' AND c.origin = 'baseline' GROUP BY r.case_seq)"""
        )
    )


def usage(store: Store) -> dict[str, Usage]:
    """What each role has used. Imported replies were not bought here, and do not count."""
    further = "(SELECT coalesce(sum(calls - 1), 0) FROM replies WHERE calls > 1)"
    sums = "count(*), coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0), sum(cost)"
    rows = store.rows(
        f"""SELECT 'target', {further} + {sums} FROM replies WHERE run > 0
            UNION ALL SELECT role, {sums} FROM helper_calls GROUP BY role"""
    )
    return {role: Usage(*counts) for role, *counts in rows}


def fingerprints(store: Store) -> dict[str, str]:
    """For each source, a hash that changes when any of its verdicts does."""
    rows = store.rows(
        """SELECT source, verdict, symptom, count(*), total(seq), total(seq * seq % 1000003)
           FROM cases WHERE verdict > '' GROUP BY verdict, origin, source, symptom"""
    )
    grouped: dict[str, list[list[Any]]] = defaultdict(list)
    for source, *counts in rows:
        grouped[source].append(counts)
    return {source: digest(counts) for source, counts in grouped.items()}


def stale_sources(store: Store, marks: dict[str, str] | None = None) -> list[str]:
    """The families and data sets whose verdicts have changed since their modes were last brought up to date."""
    seen = {source: sought.fingerprint for source, sought in kept.SOUGHT.every(store).items()}
    return [source for source, mark in (marks or fingerprints(store)).items() if seen.get(source) != mark]


def describe_stability(counts: dict[str, int]) -> str:
    always, sometimes, never = (counts.get(name, 0) for name in ("stable_failures", "flaky", "stable_passes"))
    return f"Over repeats, {always:,} always failed, {sometimes:,} sometimes failed and {never:,} always passed."


def proposals(store: Store) -> dict[str, int]:
    """What became of the generator's offers: `accepted`, or why each was rejected."""
    sql = "SELECT coalesce(rejection, 'accepted'), count(*) FROM proposals GROUP BY 1 ORDER BY 2 DESC"
    return dict(map(tuple, store.rows(sql)))


def describe_proposals(counts: dict[str, int]) -> str:
    """A sentence on how many of the generator's offers were rejected, and why."""
    total, reasons = sum(counts.values()), {why: count for why, count in counts.items() if why != "accepted"}
    listed = ", ".join(f"{count} {why}" for why, count in reasons.items())
    share = sum(reasons.values()) / total
    return f"{share:.0%} of the generator's {total:,} offers were rejected{listed and f' ({listed})'}."


class Disputes(NamedTuple):
    """The cases on which code is sure that the log's own verdict is wrong."""

    too_strict: int = 0  # the log fails them, and code passes them
    too_lax: int = 0
    standing: int = 0  # code disagrees too often to be trusted, so the log's verdict stands


def disputes(store: Store) -> Disputes:
    """Counts the cases on which code and the log's own grader disagree."""
    (row,) = store.rows(
        """SELECT total(v.checker != 'score' AND v.verdict = 'pass'),
                  total(v.checker != 'score' AND v.verdict = 'fail'), total(v.checker = 'score')
           FROM verdicts v CROSS JOIN replies r ON r.id = v.reply
           WHERE v.disputed AND r.variant = '' AND r.repeat = 0"""
    )
    return Disputes(*map(int, row))


def mean_scores(store: Store) -> dict[str, float]:
    """The mean of each data set's own scores, where they are more than yes or no."""
    if not store.value("SELECT 1 FROM replies WHERE score NOT IN (0, 1) AND score IS NOT NULL LIMIT 1"):
        return {}
    rows = store.rows(
        """SELECT c.source, avg(r.score) FROM replies r JOIN cases c ON c.seq = r.case_seq
           WHERE r.score IS NOT NULL AND r.variant = '' AND r.repeat = 0
           GROUP BY 1 HAVING max(r.score NOT IN (0, 1)) ORDER BY min(c.seq)"""
    )
    return dict(map(tuple, rows))
