"""The dialog that starts a search for a remedy."""

from functools import partial

from workbench.app import views
from workbench.app.control import cost_of
from workbench.app.handle import OpenSession
from workbench.core.errors import WorkbenchError
from workbench.logs.decoding import text_or_file
from workbench.logs.values.cells import structure
from workbench.modes.mode import Mode
from workbench.tui import draw, slow
from workbench.tui.forms import sharing, starting
from workbench.tui.forms.fields import text_field, whole_number
from workbench.tui.messages import Field, Form, Message, Pager, Picker, Say, Start, Work

_ABOUT = "Changes race on its failures. The best is then tested on new cases, here and elsewhere."


def seek(mode: Mode) -> Message:
    def submit(calls: str, typed: str) -> Message:
        budget = whole_number(calls, "Calls")

        def plan(session: OpenSession) -> None:
            given = structure(text := text_or_file(typed))
            own = (
                [slow.candidates.of_the_user(given if isinstance(given, dict) else {"instruction": text})]
                if text
                else []
            )
            request = slow.remedies.RemedyRequest(
                **starting.in_background(session.path), mode=mode.id, budget=budget, own=own
            )
            slow.remedies.seek_remedy(request)

        return Start(
            plan, lambda _: Say(f"Seeking a remedy for mode {mode.id}. It will show here and in the notebook.")
        )

    def form(session: OpenSession) -> Message:
        slow.remedies.require_curable(session, mode)

        def about(calls: str, _: str) -> str:
            return f"{_ABOUT} Cost: {cost_of(session, whole_number(calls, 'Calls'))}."

        fields = [Field("Calls", "400"), text_field("Your own", "", "optional: an instruction, @FILE or JSON settings")]
        return Form(f"Seek a remedy for mode {mode.id}", fields, submit, about)

    return starting.with_target(form)


def show(mode: Mode) -> Message:
    """Offers the mode's best remedy as a system prompt, messages and settings."""

    def read(session: OpenSession) -> Message:
        if not (remedy := views.mode_card(session, mode).finding.remedy) or remedy.outcome == "none":
            raise WorkbenchError(f"Mode {mode.id} has no remedy.", "C seeks one.")
        text = slow.remedies.as_text(session, remedy)
        choices = {
            "Read it": Pager(f"Remedy {remedy.id}", [draw.line(each) for each in (remedy.summary, *text.splitlines())]),
            "Save it to a file": sharing.save(session, text, f"remedy-{remedy.id}.json"),
            "Replay the session with it": Work(partial(sharing.replay, remedy=str(remedy.id))),
        }
        return Picker(f"Remedy {remedy.id}", choices)

    return Work(read)
