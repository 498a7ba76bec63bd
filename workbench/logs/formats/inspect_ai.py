"""Reads Inspect's `.eval` archives and JSON logs."""

import io
import json
import struct
import zipfile
from collections import defaultdict
from typing import Any

from workbench.core import codecs
from workbench.logs import chat, limits
from workbench.logs.formats.reader import EPISODE, OF_ITS_TRIAL, DataFile, Reader, Row, RowTable
from workbench.logs.mapping import names
from workbench.logs.values import cells

_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")  # it ends with the lengths of the name and the extra field
_NO_ANSWER, _UNREAD = "N", "Grade not found in model output"
_EXPANSION = 4  # a sample's events repeat its text many times, and are dropped as each is read


def _recognises(file: DataFile) -> bool:
    return file.suffix == ".eval" or (isinstance(file.head.get("eval"), dict) and "plan" in file.head)


def _from_archive(file: DataFile) -> Row:
    """Returns an archive's contents as its JSON log would have them."""
    archive = zipfile.ZipFile(io.BytesIO(file.data))
    if sum(member.file_size for member in archive.infolist()) > _EXPANSION * limits.LARGEST_FILE:
        raise limits.too_large(file.path)
    members = {member.filename: member for member in archive.infolist()}

    def load(name: str) -> Any:
        if members[name].file_size > limits.LARGEST_FILE:
            raise limits.too_large(file.path)
        return {**json.loads(_unpacked(archive, members[name], file.data)), "events": None}

    header = load("header.json" if "header.json" in members else "_journal/start.json")
    return {**header, "samples": [load(name) for name in members if name.startswith("samples/")]}


def _read(file: DataFile) -> RowTable:
    log = file.head or _from_archive(file)
    ids = (log["eval"].get("dataset") or {}).get("sample_ids") or []
    places = {each: place for place, each in enumerate(ids)}

    def input_order(sample: Row) -> tuple[int, int, str]:
        return sample.get("epoch", 1), places.get(sample["id"], 0), str(sample["id"]).zfill(12)

    samples = sorted(log.get("samples") or [], key=input_order)
    scorer = _scorer_with_verdicts(samples)
    return RowTable.of((_row(sample, scorer) for sample in samples), log["eval"]["model"])


def _scores(sample: Row) -> Row:
    """Each scorer's value. A model grader whose answer could not be read gives "incorrect", which is no verdict."""
    scores = (sample.get("scores") or {}).items()
    values = {name: each.get("value") for name, each in scores if not str(each.get("explanation")).startswith(_UNREAD)}
    return {name: "I" if value == _NO_ANSWER else value for name, value in values.items()}


def _scorer_with_verdicts(samples: list[Row]) -> str | None:
    """The first scorer that gives grades, or yes or no. Any other's scale and direction are for the user to say."""
    values = defaultdict[str, list[Any]](list)
    for sample in samples:
        for name, value in _scores(sample).items():
            values[name] += [] if cells.is_blank_score(value) else [value]
    return next((name for name, listed in values.items() if _are_verdicts(name, listed)), None)


def _are_verdicts(scorer: str, values: list[Any]) -> bool:
    is_graded = any(each in ("C", "I") for each in values)
    is_worded = any(cells.truth(each) is not None and cells.number(each) is None for each in values)
    scores = list(map(cells.score, values))
    are_shares = all(each is not None and 0 <= each <= 1 for each in scores)
    return are_shares and (is_graded or (not names.is_negative(scorer) and (is_worded or {*scores} <= {0, 1})))


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo, data: bytes) -> bytes:
    """Returns a member's bytes. zipfile reads no Zstandard before Python 3.14, and then only a member's first frame."""
    if member.compress_type != _ZSTANDARD:
        return archive.read(member)
    import zstandard

    try:
        start = member.header_offset + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(data, member.header_offset))
        packed = data[start : start + member.compress_size]
        return zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).read(member.file_size)
    except (zstandard.ZstdError, struct.error) as error:
        raise ValueError(str(error)) from None


def _resolved(value: Any, attachments: Row) -> Any:
    """The value with the texts that Inspect has stored apart put back."""
    if not attachments:
        return value
    if isinstance(value, dict):
        return {name: _resolved(each, attachments) for name, each in value.items()}
    if isinstance(value, list):
        return [_resolved(each, attachments) for each in value]
    return attachments.get(value.removeprefix("attachment://"), value) if isinstance(value, str) else value


def _asked(sample: Row) -> Any:
    """The sample's input, with the later turns if a solver went on to ask more."""
    turns, given = chat.messages(sample.get("messages")), chat.messages(sample["input"])
    users = [at for at, each in enumerate(turns) if each.role == "user"]
    if len(users) <= max(1, sum(each.role == "user" for each in given)) or any(each.calls for each in turns):
        return sample["input"]
    systems = [each.text for each in given if each.role == "system"]
    kept = [at for at in range(users[-1] + 1) if turns[at].role != "system" or turns[at].text in systems]
    return [sample["messages"][at] for at in kept]


def _row(sample: Row, scorer: str | None) -> Row:
    output = sample.get("output") or {}
    choice = (output.get("choices") or [{}])[0]
    scores, attachments = _scores(sample), sample.get("attachments") or {}
    others = {name: value for name, value in scores.items() if name != scorer}
    given = [each.text for each in chat.messages(sample["input"])]
    added = [e.text for e in chat.messages(sample.get("messages")) if e.role == "system" and e.text not in given]
    message, stopped = choice.get("message") or {}, choice.get("stop_reason")
    is_several = sample.get("choices") and isinstance(sample.get("target"), list) and len(sample["target"]) > 1
    return {
        "prompt": _resolved(_asked(sample), attachments),
        **({"logged_system": "\n\n".join(added)} if added else {}),
        **({"check": "choices"} if is_several else {}),
        "reference": sample.get("target"),
        "options": sample.get("choices"),
        # The scorer's own `answer` is rounded.
        "response": message
        if message.get("tool_calls")
        else output.get("completion") or codecs.text_of(message.get("content")),
        # Inspect writes "unknown" for every reply of a provider that gives no reason.
        "finish_reason": "error" if sample.get("error") else None if stopped == "unknown" else stopped,
        **({"score": cells.score(scores.get(scorer))} if scorer else {}),
        **({"scores": others} if others else {}),
        "metadata": {**(sample.get("metadata") or {}), "id": sample["id"]},
        EPISODE: _resolved(sample.get("messages") or sample["input"], attachments),
        OF_ITS_TRIAL: {"task_id": sample["id"], "epoch": sample.get("epoch", 1)},
    }


READER = Reader("Inspect", _recognises, _read, is_log=True, in_folder="*.eval")
