"""A log that is being opened: how it would be read, with the changes that the user has made so far."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from workbench.app.logs.preview import Preview
from workbench.core.errors import FieldSample, SeveralModels, WorkbenchError
from workbench.core.records import Result
from workbench.core.settings import RunSettings
from workbench.core.statistics.sampling import evenly
from workbench.core.text import one_line
from workbench.logs import data
from workbench.logs.data import Given
from workbench.logs.formats.reader import DataFile, RowTable
from workbench.logs.mapping import fields, question, verdicts
from workbench.logs.mapping.fields import FieldProfile
from workbench.logs.mapping.mapping import NONE, Mapping
from workbench.logs.reading import Reading

ROLES = "prompt", "reply", "reference", "score", "context", ""  # in the order in which one key goes through them
_PREVIEWED = 500  # rows, so that the preview follows a key at once
_MOST_LABELS = 16


@dataclass(frozen=True)
class Shown:
    """What the screen says of a draft: the file's fields, and the verdicts that this reading gives."""

    rows: int
    fields: list[FieldSample]
    question: str = ""  # what the file leaves open, or what stops it from being read
    rule: str = ""  # the likeliest rule for passing, if that is what it leaves open
    reading: Reading | None = None
    lines: list[str] = field(default_factory=list)
    examples: list[Result] = field(default_factory=list)
    rules: dict[str, str] = field(default_factory=dict)  # the likeliest for each field that could be a grade
    labels: dict[str, str] = field(default_factory=dict)  # what each such field holds, if that is a few words
    models: Sequence[str] = ()  # if the file has the replies of several, and none has been picked


@dataclass(frozen=True)
class Draft:
    """The user's choices so far about a log that has not been imported."""

    path: Path
    roles: tuple[tuple[str, str, str], ...] = ()  # each field that the user changed, with its old and its new role
    pass_when: str | None = None
    model: str | None = None

    def with_next_role(self, sample: FieldSample) -> "Draft":
        """The draft with a field in the next role. Whichever field had that role gets it back once this moves on."""
        first, now = next(((old, new) for name, old, new in self.roles if name == sample.field), (sample.role,) * 2)
        role = ROLES[(ROLES.index(now) + 1) % len(ROLES)] if now in ROLES else ROLES[0]
        return replace(
            self, roles=(*(each for each in self.roles if each[0] != sample.field), (sample.field, first, role))
        )

    @property
    def given(self) -> Given:
        emptied = {old: NONE for _, old, new in self.roles if not new and old in ROLES[:-1]}
        chosen = {new: name for name, _, new in self.roles if new}
        return Given(Mapping.load({**emptied, **chosen, "pass_when": self.pass_when}), model=self.model)

    def shown(self) -> Shown:
        file, table = _opened(self.path, self.path.stat().st_mtime, self.model)
        try:
            found = data.mapped(file, table, self.given, recorded=True)
        except WorkbenchError as error:
            if self.pass_when and not isinstance(error, SeveralModels):  # the roles stay in sight
                before = replace(self, pass_when=None).shown()
                return Shown(before.rows, before.fields, str(error), rules=before.rules, labels=before.labels)
            models = error.models if isinstance(error, SeveralModels) else []
            asked = f"{error.cause} Press @ to pick one, or to compare them." if models else str(error)
            return Shown(len(table.rows), question.samples(fields.profile(table), Mapping()), asked, models=models)
        point, samples = found.open, question.samples(found.fields, found.mapping)
        rule = point.flags[1] if point and point.flags[0] == "--pass-when" else ""
        asked = f"{point.cause[0].upper()}{point.cause[1:]}.{' Press = to say.' if rule else ''}" if point else ""
        grades = [each for each in found.fields.values() if each.is_flag or verdicts.may_be_a_grade(each)]
        rules = {each.path: verdicts.likeliest_rule(each) for each in grades}
        labels = {each.path: _labels(each.path, found.table) for each in grades if not (each.is_flag or each.numbers)}
        shown = Shown(len(found.table.rows), samples, asked, rule, rules=rules, labels=labels)
        if not found.mapping.paths("prompt") or (rule and found.mapping.path("score")):
            return shown
        some = replace(found.table, rows=list(evenly(found.table.rows, _PREVIEWED)))
        try:
            preview = Preview.of(data.made(file, replace(found, table=some), self.given, recorded=True), RunSettings())
        except WorkbenchError as error:
            return replace(shown, question=str(error))
        worst = sorted(preview.results, key=lambda each: ("fail", "unverified", "pass").index(each.verdict))
        return replace(
            shown,
            reading=preview.found.reading,
            lines=[] if rule else [*preview.lines_of(len(found.table.rows)), *_spare_verdicts(preview, grades)],
            examples=[] if rule else [_without_preamble(each, worst) for each in worst[:3]],
        )

    def as_shown(self) -> Reading:
        """How the log would be read. If it cannot be read yet, this raises an error that says why."""
        if not (shown := self.shown()).reading:
            raise WorkbenchError(shown.question)
        return shown.reading


def _labels(path: str, table: RowTable) -> str:
    """A field's values in all the rows, the commonest first."""
    counts = Counter(filter(None, fields.field_at(path, [row for _, row in table.rows]).texts))
    listed = ", ".join(f'"{one_line(label, 40)}" ({count:,})' for label, count in counts.most_common(_MOST_LABELS))
    return f"{path} holds {listed}{' and more' if len(counts) > _MOST_LABELS else ''}."


def _spare_verdicts(preview: Preview, grades: Sequence[FieldProfile]) -> list[str]:
    """For a log that gets no verdicts, a line that names the unused fields which could give them."""
    spare = [repr(e.path) for e in grades if not e.is_constant and e.path not in preview.found.reading.mapping.roles]
    if not spare or any(each.verified for each in preview.results):
        return []
    return [f"If {' or '.join(spare[:3])} says which rows pass, move to it and press =."]


def _without_preamble(result: Result, others: list[Result]) -> Result:
    prompt = fields.own_part(result.case.prompt, [each.case.prompt for each in others[:5]])
    return replace(result, case=replace(result.case, prompt=prompt))


@lru_cache(maxsize=1)
def _opened(path: Path, modified: float, model: str | None) -> tuple[DataFile, RowTable]:
    return data.opened(path, Given(model=model), recorded=True)
