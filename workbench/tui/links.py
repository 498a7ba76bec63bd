"""One step between any two things: what each case, mode and hypothesis leads to."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Hypothesis
from workbench.core.records import Result
from workbench.modes.mode import Mode
from workbench.store import modes, notebook, tree
from workbench.store.filters import term
from workbench.tui.desk import Desk
from workbench.tui.dialogs import Then

Links = dict[str, Then]
_SEARCH, _MODES, _NOTEBOOK = 1, 3, 4


def _show(desk: Desk, pane: int, key: Any) -> None:
    """A view of its own, so that the pane keeps its place and Esc comes back."""
    view = type(desk.panes[pane])(desk)
    view.wanted = key
    desk.go(view)


def cases(desk: Desk, wanted: str, title: str) -> Then:
    from workbench.tui.panes.cases import CasesView

    return lambda: desk.go(CasesView(desk, wanted, title))


def _signs(desk: Desk, mode_id: int, name: str | None) -> None:
    from workbench.tui.panes.signs import SignsView

    view = SignsView(desk, next((mode for mode in modes.every(desk.store, merged=True) if mode.id == mode_id), None))
    view.wanted = name
    desk.go(view)


def _family(desk: Desk, name: str) -> None:
    from workbench.tui.panes.families import FamiliesView

    view = FamiliesView(desk)
    view.wanted = name
    desk.go(view)


def _diff(desk: Desk, other: Path) -> None:
    from workbench.tui.panes.diff import DiffPane

    desk.go(DiffPane(desk, other))


def _citing(desk: Desk, kind: str, ref: str) -> Links:
    citing = [h for h in notebook.hypotheses(desk.store) if any((e.kind, e.ref) == (kind, ref) for e in h.evidence)]
    return {f"Hypothesis {each.id}: {each.claim}": partial(_show, desk, _NOTEBOOK, each.id) for each in citing}


def of_case(desk: Desk, seq: int, result: Result) -> Links:
    case, holding = result.case, modes.holding(desk.store, seq)
    links: Links = {
        f"Mode {m.id}: {m.title}": partial(_show, desk, _MODES, m.id)
        for m in modes.every(desk.store)
        if m.id in holding
    }
    if result.leaf:
        links[f"Its node in the search: {result.leaf.key}"] = partial(_show, desk, _SEARCH, result.leaf.key)
    if case.seed:
        links["The case that it was made from"] = cases(desk, term("id", case.seed), "seed")
    links["The cases made from it"] = cases(desk, term("seed", case.id), "made from it")
    if result.checked.symptom:
        links[f"Cases with its symptom: {result.symptom}"] = cases(
            desk, term("symptom", result.symptom), result.symptom
        )
    links[f"All of {case.source}"] = cases(desk, term("source", case.source), case.source)
    if case.family:
        links[f"Its family: {case.family}"] = partial(_family, desk, case.family)
    return links | _citing(desk, "case", case.id)


def of_mode(desk: Desk, mode: Mode) -> Links:
    name, bad = f"mode {mode.id}", "fail" if mode.counts == "fail" else "unverified"
    links = {
        "Its failures": cases(desk, f"mode:{mode.id} verdict:{bad}", name),
        "All the cases inside it": cases(desk, f"mode:{mode.id}", name),
        "The cases that tested it": cases(desk, f"trial:{mode.id}", f"test of {name}"),
    }
    links["Its signs"] = partial(_signs, desk, mode.id, None)
    if mode.pair:
        links["Its failing and passing pair"] = cases(desk, f"id:{','.join(mode.pair)}", "pair")
    if mode.family:
        links[f"Its family: {mode.family}"] = partial(_family, desk, mode.family)
    if any(node.key == mode.source for node in tree.nodes(desk.store)):
        links[f"Its place in the search: {mode.source}"] = partial(_show, desk, _SEARCH, mode.source)
    return links | _citing(desk, "mode", str(mode.id))


def of_hypothesis(desk: Desk, hypothesis: Hypothesis) -> Links:
    links: Links = {}
    for each in hypothesis.evidence:
        if each.kind == "case":
            links[f"Case {each.ref[:8]}: {each.summary}"] = cases(desk, term("id", each.ref), "evidence")
        elif each.kind == "mode":
            links[f"Mode {each.ref}: {each.summary}"] = partial(_show, desk, _MODES, int(each.ref))
        elif each.kind == "diff":
            links[f"Diff with {each.ref}: {each.summary}"] = partial(_diff, desk, Path(each.ref))
        elif each.kind == "sign":
            name, _, mode = each.ref.partition("@")
            links[f"Sign: {each.summary}"] = partial(_signs, desk, int(mode or 0), name)
    if not links:
        raise WorkbenchError("It has no evidence yet.", "Press h on a case or a mode to attach some.")
    return links
