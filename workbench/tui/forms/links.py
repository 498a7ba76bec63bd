"""One step between any two things: what each case, mode and hypothesis leads to."""

from pathlib import Path

from workbench.app import notebook, views
from workbench.app.cases.browsing import CaseCard, term
from workbench.app.handle import OpenSession
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Hypothesis
from workbench.modes.mode import Mode
from workbench.tui.messages import Message, Picker, Show, ShowCases, ShowDiff

_Links = dict[str, Message]


def _citing(session: OpenSession, kind: str, ref: str) -> _Links:
    citing = [h for h in notebook.hypotheses(session) if any((e.kind, e.ref) == (kind, ref) for e in h.evidence)]
    return {f"Hypothesis {each.id}: {each.claim}": Show("notebook", each.id) for each in citing}


def of_case(card: CaseCard, session: OpenSession) -> Message:
    result, case, modes = card.result, card.result.case, views.every_mode(session)
    links: _Links = {f"Mode {m.id}: {m.title}": Show("modes", m.id) for m in modes if m.id in card.modes}
    if result.leaf:
        links[f"Its node in the search: {result.leaf.key}"] = Show("search", result.leaf.key)
    if case.parent:
        links["The case that it was made from"] = ShowCases(term("id", case.parent), "seed")
    links["The cases made from it"] = ShowCases(term("seed", case.id), "made from it")
    if result.checked.symptom:
        links[f"Cases with its symptom: {result.symptom}"] = ShowCases(term("symptom", result.symptom), result.symptom)
    links[f"All of {case.source}"] = ShowCases(term("source", case.source), case.source)
    if case.family:
        links[f"Its family: {case.family}"] = Show("families", case.family)
    return Picker("Related", links | _citing(session, "case", case.id))


def failures_of(mode: Mode, marked: bool = False) -> ShowCases:
    bad = {"fail": "fail", "refused": "unverified", "miss": "fail,unverified"}[mode.counts]
    return ShowCases(f"mode:{mode.id} verdict:{bad}", f"mode {mode.id}", marked=marked)


def of_mode(mode: Mode, session: OpenSession) -> Message:
    name = f"mode {mode.id}"
    links: _Links = {
        "Its failures": failures_of(mode),
        "All the cases inside it": ShowCases(f"mode:{mode.id}", name),
        "The cases that tested it": ShowCases(f"trial:{mode.id}", f"test of {name}"),
        "Its signs": Show("signs", subject=mode),
    }
    if mode.description.pair:
        links["Its failing and passing pair"] = ShowCases(f"id:{','.join(mode.description.pair)}", "pair")
    if mode.family:
        links[f"Its family: {mode.family}"] = Show("families", mode.family)
    if any(node.key == mode.source for node in views.search_tree(session)):
        links[f"Its place in the search: {mode.source}"] = Show("search", mode.source)
    return Picker("Related", links | _citing(session, "mode", str(mode.id)))


def of_hypothesis(hypothesis: Hypothesis, session: OpenSession) -> Message:
    if not hypothesis.evidence:
        raise WorkbenchError("It has no evidence yet.", "Press h on a case or a mode to attach some.")
    links, modes = _Links(), {str(mode.id): mode for mode in views.every_mode(session, merged=True)}
    for each in hypothesis.evidence:
        if each.kind == "case":
            links[f"Case {each.ref[:8]}: {each.summary}"] = ShowCases(term("id", each.ref), "evidence")
        elif each.kind == "mode":
            links[f"Mode {each.ref}: {each.summary}"] = Show("modes", int(each.ref))
        elif each.kind == "diff":
            links[f"Diff with {each.ref}: {each.summary}"] = Show("diff", subject=ShowDiff(Path(each.ref)))
        elif each.kind == "sign":
            name, _, mode = each.ref.partition("@")
            links[f"Sign: {each.summary}"] = Show("signs", name, modes.get(mode))
    return Picker("Evidence", links)
