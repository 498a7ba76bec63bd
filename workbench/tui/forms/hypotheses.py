"""The dialogs that make a hypothesis, or attach evidence to one."""

from __future__ import annotations

from collections.abc import Sequence

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Evidence, Hypothesis
from workbench.core.text import one_line
from workbench.session import editing, reading, triage
from workbench.session.handle import Session
from workbench.tui.messages import Did, Field, Form, Message, Picker, Say, Switch, Work


def make_or_extend(session: Session, evidence: Sequence[Evidence]) -> Message:
    def add(claim: str, expectation: str) -> Message:
        if not claim:
            raise WorkbenchError("A hypothesis needs a claim.")
        number = editing.add_hypothesis(session, Hypothesis(claim, expectation=expectation, evidence=tuple(evidence)))
        return Switch("notebook", number, stay=True), Say(f"Hypothesis {number} is in the notebook (5).")

    def attach(number: int) -> Message:
        return Work(lambda _: triage.attach(session.store, number, evidence), Did)

    fields = [Field("Claim", "", "why you think it fails"), Field("Expectation", "", "what you will see if that is so")]
    about = "\n".join(f"Evidence: {one_line(each.summary, 80)}" for each in evidence[:4])
    new = Form("New hypothesis", fields, lambda *typed: Work(lambda _: add(*typed)), about)
    earlier = {f"{each.id}. {each.claim}": attach(each.id) for each in reversed(reading.hypotheses(session))}
    return Picker("Attach to", {"A new hypothesis": new, **earlier}) if evidence and earlier else new
