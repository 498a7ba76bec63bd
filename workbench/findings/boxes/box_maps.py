"""Reads the map: the stored trees, with rates and weak nodes worked out from the verdicts as they now stand."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from workbench.boxes import curves, embedding, hierarchy, weak
from workbench.boxes.titles import titles
from workbench.boxes.tree import BoxTree
from workbench.core.records import Case
from workbench.core.statistics.stats import Rate
from workbench.core.text import counted
from workbench.findings.boxes import storage
from workbench.store import kept, modes, settings
from workbench.store.cases import results
from workbench.store.counts import groups
from workbench.store.counts.outcomes import verdicts
from workbench.store.file import Store

Failed = Mapping[str, bool]  # by the id of each verified case
Rect = tuple[float, float, float, float]  # left, top, width and height


_TOPIC: weak.Weakness = "weak topic"


@dataclass(frozen=True)
class BoxNode:
    """A node of a map: some prompts that nest together, with their rate of failure."""

    source: str
    at: int
    parent: int | None
    title: str
    rect: Sequence[float]  # as shares of its parent's
    log_volume: float
    ids: Sequence[str]
    general_ids: Sequence[str] = ()
    mode: int = 0
    rate: Rate = field(default_factory=Rate)  # of failure
    general: Rate = field(default_factory=Rate)
    kind: weak.Weakness | None = None
    p_value: float | None = None
    compared: tuple[Rate, Rate] | None = None  # here and in the other session, on the cases that both verified

    @property
    def key(self) -> str:
        return f"{self.source}/{self.at}"

    @property
    def rates(self) -> str:
        return " → ".join(f"{each.value:.0%}" if each.total else "?" for each in self.compared or [self.rate])


@dataclass(frozen=True)
class BoxMap:
    """The map of one family or data set."""

    source: str
    is_family: bool
    nodes: Sequence[BoxNode]
    curves: Sequence[curves.Curve] = ()
    notes: Sequence[str] = ()

    @property
    def weak(self) -> list[BoxNode]:
        return sorted((node for node in self.nodes if node.kind), key=lambda node: node.p_value or 0)

    def under(self, top: int = 0) -> Iterator[tuple[BoxNode, int, Rect]]:
        """A node and all within it, parents first, each with its depth and its place in the unit square."""
        children: dict[int | None, list[BoxNode]] = {}
        for node in sorted(self.nodes, key=lambda node: len(node.ids)):
            children.setdefault(node.parent, []).append(node)
        waiting: list[tuple[BoxNode, int, Rect]] = [(self.nodes[top], 0, (0, 0, 1, 1))]
        while waiting:
            yield (found := waiting.pop())
            waiting += [(each, found[1] + 1, within(found[2], each.rect)) for each in children.get(found[0].at, [])]

    def answer(self, node: BoxNode) -> str:
        """Whether the node is weak as a topic, or only as the hard special case of a sound one."""
        if node.kind:
            is_topic = node.kind == _TOPIC or not node.general.total
            return (
                "This topic is weak as a whole." if is_topic else "The topic is sound; only this special case is weak."
            )
        inner = [each for each, depth, _ in self.under(node.at) if depth and each.kind]
        if not inner:
            return "Nothing here is weak beyond chance."
        topics = sum(each.kind == _TOPIC for each in inner)
        kinds = {"weak topic": topics, "weak special case": len(inner) - topics}
        held = " and ".join(counted(count, kind) for kind, count in kinds.items() if count)
        clearest = min(inner, key=lambda each: each.p_value or 0).title
        return f"It holds {held}{', the clearest being' if len(inner) > 1 else ':'} “{clearest}”."

    def reading(self, node: BoxNode) -> str:
        """What the node's figures mean, in a sentence or two."""
        if not node.rate.total:
            return f"None of its {counted(len(node.ids), 'case')} has a verdict."
        rest = weak.less(self.nodes[0].rate, node.rate)
        said = f"It fails {node.rate} of {node.rate.total:,}"
        said += f", against {rest} elsewhere." if rest.total and not self.is_family else "."
        if node.kind and node.general.total:
            said += f" More general prompts fail {node.general} of {node.general.total:,}."
        elif node.kind and not self.is_family:
            said += " No prompt outside it is a more general form of it."
        if node.compared:
            said += f" On {counted(node.compared[0].total, 'shared case')}: {node.compared[0]} → {node.compared[1]}."
        return said


def within(outer: Rect, inner: Sequence[float]) -> Rect:
    left, top, width, height = outer
    return left + inner[0] * width, top + inner[1] * height, inner[2] * width, inner[3] * height


def failures(store: Store) -> Failed:
    return {case: verdict == "fail" for case, verdict in verdicts(store).items() if verdict != "unverified"}


def outcomes(store: Store, ids: Sequence[str], failed: Failed) -> weak.Outcomes:
    leaders, verdicts = groups.leaders(store), np.array([failed.get(case, np.nan) for case in ids], dtype=float)
    return weak.Outcomes(verdicts, [leaders.get(case, case) for case in ids])


def read(store: Store, other: Failed | None = None) -> list[BoxMap]:
    """The map of each source that has a tree. With `other`, another session's verdicts, each node has its rates too."""
    failed, families, maps = failures(store), settings.families(store), []
    for source in storage.sources(store):
        if tree := kept.BOX_TREES.get(store, source):
            made = (_of_family if source in families else _of_data)(store, source, tree, failed)
            maps.append(made if other is None else _compared(made, failed, other))
    return maps


def _rate(ids: Sequence[str], failed: Failed) -> Rate:
    return Rate.of(failed[case] for case in ids if case in failed)


def _of_data(store: Store, source: str, tree: BoxTree, failed: Failed) -> BoxMap:
    by_id = {case.id: case for case in results.cases(store, source)}
    cases, scored = [by_id.get(case) or Case("") for case in tree.ids], outcomes(store, tree.ids, failed)
    named = titles([case.own_text or case.prompt for case in cases], tree.nodes)
    whole, notes = scored.whole, [embedding.cut_warning(tree.cut)] if tree.cut else []
    is_enough = whole.total >= hierarchy.FEWEST
    found, nodes = weak.weak_nodes(tree.nodes, scored) if is_enough else {}, []
    for at, (each, title) in enumerate(zip(tree.nodes, named, strict=True)):
        rate, general = scored.rate(each), scored.rate(places=each.general)
        ids, general_ids = tree.ids[each.start : each.stop], [tree.ids[place] for place in each.general]
        node = BoxNode(source, at, each.parent, title if at else source, each.rect, each.log_volume, ids, general_ids)
        kind = weak.kind(rate, general, weak.less(whole, rate)) if at in found else None
        nodes.append(replace(node, rate=rate, general=general, kind=kind, p_value=found.get(at)))
    if not is_enough:
        verified = counted(whole.total, "verified case")
        notes.append(f"Too few cases for a hierarchy: {source} has {verified}, and needs {hierarchy.FEWEST}.")
        return BoxMap(source, False, nodes, notes=notes)
    measures = {"log-volume": np.array(tree.log_volumes), "log of length": np.log1p([len(c.prompt) for c in cases])}
    known, leaders = scored.known, groups.leaders(store)
    shared = [leaders.get(case, case) for case in compress(tree.ids, known)]
    fits = [curves.curve(name, values[known], 1 - scored.failed[known], shared) for name, values in measures.items()]
    return BoxMap(source, False, nodes, fits, notes)


def _of_family(store: Store, source: str, tree: BoxTree, failed: Failed) -> BoxMap:
    """A family's map. A search seeks failures, so only even draws and each mode's own trial count."""
    even = [result.case.id for result in results.first_results(store, source) if result.is_uniform]
    nodes = [BoxNode(source, 0, None, source, tree.nodes[0].rect, 0, even, rate=_rate(even, failed))]
    if tree.mark != storage.mark(store, source):
        return BoxMap(source, True, nodes, notes=[f"The modes of {source} have changed since its map was made."])
    found = {mode.id: mode for mode in storage.ruled(store, source)}
    members = [set(even), *(set(modes.case_ids(store, each.mode)) for each in tree.nodes[1:])]
    confirmed = [at for at, each in enumerate(tree.nodes) if at and found[each.mode].status == "confirmed"]
    for at, each in enumerate(tree.nodes[1:], 1):
        mode, above = found[each.mode], each.parent or 0
        ids = [case for case in even if case in members[at]] + modes.case_ids(store, mode.id, "inside")
        general = [case for case in even if case in members[above] and case not in members[at]]
        node = BoxNode(
            source,
            at,
            above,
            mode.notes.name or mode.boundary.expression or "",
            each.rect,
            each.log_volume,
            ids,
            general,
            mode.id,
        )
        node = replace(
            node, ids=list(dict.fromkeys(ids)), rate=_rate(list(set(ids)), failed), general=_rate(general, failed)
        )
        if at in confirmed:
            is_topic = mode.boundary.is_whole or above in confirmed
            node = replace(node, kind="weak topic" if is_topic else "weak special case", p_value=mode.test.p_value)
        nodes.append(node)
    return BoxMap(source, True, nodes, notes=[] if found else [f"{source} has no modes, so it has no rules to nest."])


def _compared(made: BoxMap, failed: Failed, other: Failed) -> BoxMap:
    nodes = []
    for node in made.nodes:
        shared = [case for case in node.ids if case in failed and case in other]
        nodes.append(replace(node, compared=(_rate(shared, failed), _rate(shared, other))))
    apart = not any(node.compared and node.compared[0].total for node in nodes)
    note = f"The two sessions share no verified case of {made.source}. `workbench replay` asks the same cases again."
    return replace(made, nodes=nodes, notes=[*made.notes, note] if apart else made.notes)
