"""What a file would give if it were imported, and the session's part in how it is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.checks import doubts
from workbench.checks.attempt import Checking
from workbench.checks.custom import is_custom
from workbench.core.errors import Question
from workbench.core.records import Result
from workbench.core.settings import RunSettings
from workbench.core.statistics.stats import Tally
from workbench.core.text import counted
from workbench.logs import data
from workbench.logs.data import Given
from workbench.logs.data_set import DataSet
from workbench.logs.mapping import toml_files
from workbench.logs.reading import Reading
from workbench.session.sharing import outputs
from workbench.store import readings, settings
from workbench.store.file import Store

_PREVIEWED = 1_000  # rows


def run_settings(session: Path, changes: Mapping[str, Any]) -> RunSettings:
    """The settings that the session will have, whether or not it exists yet."""
    if not (session.is_file() and session.stat().st_size):
        return RunSettings().updated(changes)
    with Store.open(session, read_only=True) as store:
        return settings.running(store).updated(changes)


def in_session(given: Given, session: Path, changes: Mapping[str, Any]) -> Given:
    """The user's choices, with the session's earlier readings and whatever its settings say about grading."""
    run, earlier = run_settings(session, changes), dict[str, Reading]()
    if session.is_file() and session.stat().st_size:
        with Store.open(session, read_only=True) as store:
            earlier = readings.every(store)
    has_mark = "pass_score" in changes or run.pass_score > 1
    return replace(
        given,
        has_mark=has_mark,
        has_grader=given.has_grader or bool(run.checker or run.rubric),
        earlier=earlier,
    )


def require_replies(found: DataSet) -> None:
    """Refuses a file in which no replies were found, with a question about the likeliest field."""
    if all(reply is None for _, reply in found.rows):
        texts = [each.field for each in found.fields if each.looks_like == "text" and not each.role]
        cause = f"{found.name}: no field stands out as the reply or its score."
        flags = "--response-column", texts[-1] if texts else "NAME"
        raise Question(cause, flags, found.fields, "To ask a model these prompts, use `baseline --data`.")


def save_mapping(reading: Reading, path: Path, inputs: Sequence[Path] = ()) -> None:
    outputs.checked(path, [".toml"])
    with outputs.draft_of(path, inputs=inputs) as draft:
        draft.write_text(toml_files.dumps(reading.mapping, reading.grading), encoding="utf-8")


@dataclass(frozen=True)
class Preview:
    """The verdicts that a reading gives, on all of a small file or a sample of a large one."""

    found: DataSet
    results: Sequence[Result]

    @classmethod
    def of(cls, found: DataSet, run: RunSettings, most: int = _PREVIEWED) -> "Preview":
        """The user's own Python checker is left out, since it is run only for a session that trusts it."""
        checker = None if is_custom(run.checker or "") else run.checker
        return cls(found, data.checked(found, most, Checking(checker, run.pass_score)))

    @property
    def lines(self) -> list[str]:
        return self.lines_of(len(self.found.rows))

    def lines_of(self, rows: int) -> list[str]:
        """The summary, for a file of this many rows."""
        tally = Tally.of(each.verdict for each in self.results)
        some = counted(rows, "row") if len(self.results) == rows else f"{len(self.results):,} of the {rows:,} rows"
        counts = f"Of {some}, {tally.passed:,} pass, {tally.failed:,} fail and {tally.unverified:,} are unverified."
        signs = doubts.of(self.results, bool(self.found.reading.grading.tasks))
        return [*(f"In doubt: {each}" for each in signs), f"{self.found.reading} {self._agreement}".strip(), counts]

    def as_json(self) -> dict[str, Any]:
        reading = self.found.reading
        return {
            "summary": [self.found.summary, *self.lines],
            "rows": len(self.found.rows),
            "fields": [each._asdict() for each in self.found.fields],
            "mapping": reading.mapping.dump(),
            "grading": reading.grading.dump(),
            **Tally.of(each.verdict for each in self.results).counts,
        }

    @property
    def _agreement(self) -> str:
        """How often code's verdict is the file's own, where both give one."""
        scored = [
            each for each in self.results if each.verified and (each.reply.score is not None or each.reply.logged)
        ]
        both = [each for each in scored if each.checked.checker != "score" or each.checked.disputed]
        agreed = sum(not each.checked.disputed for each in both)
        return (
            f"Code confirms the file's verdict on {agreed:,} of {len(scored):,}, and disputes {len(both) - agreed:,}."
            if both
            else ""
        )
