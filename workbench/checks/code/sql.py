"""Checks a SQL query: by its rows where there is a database, and otherwise by its parsed form."""

import contextlib
import re
from pathlib import Path

from workbench.checks import guard
from workbench.checks.attempt import BEYOND_CHECKER, NO_ANSWER, UNSURE, Attempt, failed, passed, unverified
from workbench.checks.code import queries
from workbench.checks.extract import final
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Verdict
from workbench.core.text import one_line

_OPENING = (
    r"(?:select\b|with\s(?:recursive\s)?\w+(?:\s?\([^()]*\))?\sas\s?\("
    r"|insert\sinto|update\s\S+\sset|delete\sfrom|create\s(?:table|view|index))"
)
_QUERY = re.compile(rf"\(?{_OPENING}", re.IGNORECASE)
_IN_PROSE = re.compile(rf"(?:^|(?<=: ))[ \t]*\(?{_OPENING}|(?-i:\bSELECT\b)", re.IGNORECASE | re.MULTILINE)
_SURELY = re.compile(r"(?-i:^\(?[A-Z]{4})|[*=<>;]|\w\(|\b(?:join|(?:order|group) by)\b", re.IGNORECASE)
_SUFFIXES = (".sqlite", ".sqlite3", ".db")
_MAGIC = b"SQLite format 3"
_LONGEST = 20_000


def suits(answer: str, case: Case) -> bool:
    """Whether the reference is a query, and not a sentence that starts with "Select"."""
    answer = _unfenced(answer)
    if not _QUERY.match(answer) or len(answer.split()) < 2:
        return False
    is_asked = re.search(r"sql|quer[yi]|\btable\b", case.prompt, re.IGNORECASE) or "db_id" in case.values
    return bool(_SURELY.search(answer) or is_asked)


def _unfenced(text: str) -> str:
    return next((body for _, body in reversed(final.fenced(text))), text).strip()


def final_query(text: str, prompt: str) -> str | None:
    """The last query in a code block, or else the one that the reply's prose holds."""
    blocks = [body for _, body in final.fenced(text)] or re.findall(r"<sql>(.*?)</sql>", text, re.DOTALL)
    blocks = [re.sub(r"\A(?:\s*--.*\n)*\s*", "", each) for each in blocks or re.findall(r"`([^`\n]+)`", text)]
    if listed := [each for each in blocks if _QUERY.match(each) and len(each.split()) > 1]:
        return listed[-1].strip()
    if prompt.rstrip().upper().endswith("SELECT") and not _QUERY.match(text):
        text = f"SELECT {text}"
    start = _IN_PROSE.search(text)
    query = re.match(r"""(?:'[^']*'|"[^"]*"|(?!\n\n|```)[^;])*+""", text[start.start() :]) if start else None
    return query[0].strip().removesuffix(".") if query else None


def check_sql(attempt: Attempt) -> Verdict:
    if not (query := final_query(attempt.text[-_LONGEST:], attempt.prompt)):
        return unverified(NO_ANSWER, "The reply holds no query.")
    database, shown = _database(attempt), one_line(query, 200)
    if attempt.how.database and not database:
        return unverified(BEYOND_CHECKER, f"{attempt.how.database} has no database for this case's db_id.", shown)
    try:
        verdict, symptom, reason = guard.call(
            queries.compare, query, _unfenced(str(attempt.reference)), database, seconds=4 * queries.SECONDS + 5
        )
    except guard.GuardError as error:
        return unverified(BEYOND_CHECKER, f"The queries could not be compared: {error}.", shown)
    if verdict == "unverified":
        return unverified(UNSURE, reason, shown)
    return passed(shown, reason) if verdict == "pass" else failed(shown, symptom, reason)


def _database(attempt: Attempt) -> str | None:
    """The user's database. In a folder, the row's `db_id` names it, as in Spider and BIRD."""
    if not attempt.how.database or not (folder := Path(attempt.how.database)).is_dir():
        return attempt.how.database
    name = str(attempt.metadata.get("db_id", ""))
    paths = (place / f"{name}{suffix}" for place in (folder / name, folder) for suffix in _SUFFIXES)
    return next((str(path) for path in paths if path.is_file()), None) if re.fullmatch(r"\w[\w -]*", name) else None


def require_database(path: Path) -> None:
    """Raises an error unless the path is a SQLite file or a folder."""
    with contextlib.suppress(OSError), contextlib.nullcontext() if path.is_dir() else path.open("rb") as file:
        if file is None or file.read(len(_MAGIC)) == _MAGIC:
            return
    raise WorkbenchError(f"{path} is no SQLite database.", "Give --database a SQLite file, or a folder of them.")
