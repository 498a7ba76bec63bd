"""Opening a log: each field with a sample and a role, and the verdicts that this reading gives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.text import Text

from workbench.app.handle import OpenSession
from workbench.core.errors import FieldSample, WorkbenchError
from workbench.core.machine import home
from workbench.core.text import counted, one_line
from workbench.session import wording
from workbench.tui import draw, slow
from workbench.tui.forms import starting
from workbench.tui.forms.fields import new_path, path_field, typed_path
from workbench.tui.keys import action, row_action
from workbench.tui.messages import Field, Form, Leave, Message, Picker, Say, Work
from workbench.tui.view import View

if TYPE_CHECKING:
    from workbench.app.logs.draft import Draft, Shown

_ALL = "All of them, to compare"


class LogView(View[FieldSample]):
    """Its subject is the log's path."""

    scope, title = "log", "Opening a log"
    purpose = "Each field of the log has a sample and a role. Nothing is stored until you import it."
    terms = "A field with no role is metadata, which rules may test. A leak gives the verdict away, so no rule may."
    keyed_by, list_share, flows, is_short = "field", 0.6, False, True
    columns = (("field", 0), ("looks like", 21), ("sample", 0), ("role", 13))
    _draft: Draft | None = None
    _shown: Shown | None = None
    _is_behind = False  # what is shown is of an earlier draft
    _models: Sequence[str] = ()

    def load(self, session: OpenSession) -> tuple[Draft, Shown]:
        draft = self._draft or slow.draft.Draft(self.subject)
        return draft, draft.shown()

    def take(self, loaded: Any) -> None:
        self._draft, self._shown = self._draft or loaded[0], loaded[1]
        self._is_behind, self._models = self._draft != loaded[0], self._shown.models or self._models
        super().take(loaded[1].fields)

    def cells(self, row: FieldSample) -> Sequence[draw.Part]:
        return row.field, (row.looks_like, "muted"), one_line(row.sample, 36), (row.role, "accent")

    def lead(self, width: int) -> list[Text]:
        rows = counted(self._shown.rows, "row") if self._shown else ""
        return [draw.heading(f"{self.subject.name} · {rows} · how should this be read?")]

    def detail(self, card: FieldSample, width: int) -> list[Text]:
        if not (shown := self._shown):
            return []
        if self._is_behind:
            return [draw.line(("Reading the log again…", "accent"))]
        asked = [draw.line((f"? {shown.question}", "unverified"))] if shown.question else []
        examples = [draw.line(draw.glyph(each.verdict), " ", wording.exchange(each, 60)) for each in shown.examples]
        return [*asked, *map(draw.line, shown.lines), *examples]

    def _change(self, **changes: Any) -> Message:
        self._draft, self.stale, self._is_behind = self._draft and replace(self._draft, **changes), True, True
        return None

    def _answered(self) -> Draft:
        """The draft with the user's latest changes. Raises the question on the screen, if that is still open."""
        if not (self._draft and self._shown):
            raise WorkbenchError("The log is still being read.")
        if not (self._shown.reading or self._is_behind):
            raise WorkbenchError(self._shown.question)
        return self._draft

    @action("enter", "import")
    def import_(self) -> Message:
        """Import the log as it is read here, and find its modes"""
        if self._shown and self._shown.models and not self._is_behind:
            return self._whose()
        draft = self._answered()

        def submit(name: str) -> Message:
            path = new_path(name)
            return Work(lambda _: _import(path, draft), doing="Importing…")

        usual = home.unused_path(self.subject.name.partition(".")[0] or "session")
        return Form(
            f"Import {self.subject.name}", [path_field("New session", str(usual))], submit, "No model is called."
        )

    @row_action("space", "change the role")
    def role(self, row: FieldSample) -> Message:
        """Give this field the next role: prompt, reply, reference, score, context, or none"""
        return self._change(roles=self._draft.with_next_role(row).roles) if self._draft else None

    @action("=", "passes when…")
    def pass_when(self) -> Message:
        """Say when a row passes"""
        likeliest = self._shown and self._shown.rules.get(self.current.field if self.current else "", self._shown.rule)
        rule = (self._draft and self._draft.pass_when) or likeliest or ""
        asked = Field("Passes when", rule, "as in: rating >= 4; blank for no rule")
        labels = self._shown.labels if self._shown else {}

        def about(typed: str) -> str:
            said = " ".join(held for name, held in labels.items() if name in typed)
            return said and f'{said} To pass several, write: in ["one", "another"].'

        return Form("When does a row pass?", [asked], lambda typed: self._change(pass_when=typed or None), about)

    @action("w", "save mapping")
    def save(self) -> Message:
        """Save the reading as a TOML file, for `import --mapping`"""
        draft = self._answered()

        def submit(name: str) -> Message:
            return Work(
                lambda _: slow.preview.save_mapping(draft.as_shown(), typed_path(name), inputs=[self.subject]),
                lambda _: Say(f"Saved {name}."),
            )

        return Form("Save the mapping", [path_field("File", f"{self.subject.name.partition('.')[0]}.toml")], submit)

    @action("@", "whose replies")
    def model(self) -> Message:
        """Say whose replies to read in a log of several models, or compare them all"""
        if self._models:
            return self._whose()
        asked = Field("Model", (self._draft and self._draft.model) or "")
        return Form("Whose replies?", [asked], lambda typed: self._change(model=typed or None))

    def _whose(self) -> Message:
        choices = {_ALL: None} | {name: name for name in self._models}
        return Picker("Whose replies?", choices, lambda name: self._change(model=name) if name else self._each())

    def _each(self) -> Message:
        assert self._draft  # the models are known only once it is
        draft = replace(self._draft, model=self._models[0])

        def submit(name: str) -> Message:
            return Work(lambda _: _import_each(typed_path(name), draft), doing="Importing each model's replies…")

        folder = path_field("Folder", str(self.subject.with_name(f"{self.subject.name.partition('.')[0]}-sessions")))
        return Form(f"Import {self.subject.name}", [folder], submit, "Each model gets a session. No model is called.")


def _import(session: Path, draft: Draft) -> Message:
    given = slow.data.Given(draft.as_shown().mapping, model=draft.model, has_grader=True)
    where = starting.in_background(session)
    slow.importing.import_log(slow.importing.ImportRequest(**where, file=draft.path, reading=given, finds_modes=True))
    return Leave(session)


def _import_each(folder: Path, draft: Draft) -> Message:
    given = slow.data.Given(draft.as_shown().mapping, has_grader=True)
    list(slow.each_model.import_each(slow.importing.ImportRequest(session=folder, file=draft.path, reading=given)))
    return Leave(folder)
