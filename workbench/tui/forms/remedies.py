"""The dialog that starts a search for a remedy."""

from functools import partial

from workbench.core.errors import WorkbenchError
from workbench.logs.cells import structure
from workbench.logs.decoding import text_or_file
from workbench.modes.mode import Mode
from workbench.runs.costs import cost_of
from workbench.session import reading
from workbench.session.handle import Session
from workbench.tui import draw, slow
from workbench.tui.forms import sharing, starting
from workbench.tui.forms.fields import text_field, whole_number
from workbench.tui.messages import Field, Form, Message, Picker, Reader, Say, Start, Work

_ABOUT = "Changes race on its failures. The best is then tested on new cases, here and elsewhere."


def seek(mode: Mode) -> Message:
    def submit(calls: str, typed: str) -> Message:
        budget = whole_number(calls, "Calls")

        def plan(session: Session) -> None:
            given = structure(text := text_or_file(typed))
            own = (
                [slow.candidates.of_the_user(given if isinstance(given, dict) else {"instruction": text})]
                if text
                else []
            )
            slow.remedy.SeekRemedy.plan(session.store, slow.remedy.planning.for_mode(session.store, mode, budget, own))

        return Start(
            plan, lambda _: Say(f"Seeking a remedy for mode {mode.id}. It will show here and in the notebook.")
        )

    def form(session: Session) -> Message:
        if obstacle := slow.remedy.planning.why_not(session.store, mode):
            raise obstacle

        def about(calls: str, _: str) -> str:
            return f"{_ABOUT} Cost: {cost_of(session.store, whole_number(calls, 'Calls'))}."

        fields = [Field("Calls", "400"), text_field("Your own", "", "optional: an instruction, @FILE or JSON settings")]
        return Form(f"Seek a remedy for mode {mode.id}", fields, submit, about)

    return starting.with_target(form)


def show(mode: Mode) -> Message:
    """Offers the mode's best remedy as a system prompt, messages and settings."""

    def read(session: Session) -> Message:
        if not (remedy := reading.mode_card(session, mode).finding.remedy) or remedy.outcome == "none":
            raise WorkbenchError(f"Mode {mode.id} has no remedy.", "C seeks one.")
        text = slow.recipes.as_text(session.store, remedy)
        choices = {
            "Read it": Reader(
                f"Remedy {remedy.id}", [draw.line(each) for each in (remedy.summary, *text.splitlines())]
            ),
            "Save it to a file": sharing.save(session, text, f"remedy-{remedy.id}.json"),
            "Replay the session with it": Work(partial(sharing.replay, remedy=str(remedy.id))),
        }
        return Picker(f"Remedy {remedy.id}", choices)

    return Work(read)
