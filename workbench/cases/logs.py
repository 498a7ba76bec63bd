"""Reads the logs of Inspect, lm-eval and promptfoo as plain rows, keeping each tool's own score."""

from __future__ import annotations

import io
import json
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.cases import columns, decoding, tables
from workbench.cases.data import DataSet, Reading, content_text, from_table, read_data
from workbench.core.errors import WorkbenchError

Row = dict[str, Any]
Log = tuple[str, str | None, list[Row]]  # the tool, the model and the rows
_ZSTANDARD = 93
_FIELDS = ("prompt", "reference", "options", "response", "finish_reason", "score", "check", "metadata")


def read_recorded(path: Path, reading: Reading | None = None, model: str | None = None) -> DataSet:
    """Another tool's log, or else a plain data file. `model` picks one from a log of several."""
    reading = reading or Reading()
    if path.is_dir():
        path = _only_log(path)
    try:
        log = _read_log(path, model)
    except (KeyError, IndexError, TypeError, AttributeError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise WorkbenchError(
            f"{path} is a damaged or unfinished log ({type(error).__name__}: {error}).", "Write it again with its tool."
        ) from None
    if log is None:
        return read_data(path, reading)
    tool, model, rows = log
    if not rows:
        raise WorkbenchError(f"{path} is a log of {tool} with no replies.", "Run that tool with its samples logged.")
    kept = [{name: row[name] for name in _FIELDS if name in row} for row in rows]
    return from_table(tables.Table(list(enumerate(kept, start=1)), f"A log of {tool}. "), path, Reading(), model)


def _only_log(folder: Path) -> Path:
    logs = sorted([*folder.rglob("samples_*.jsonl"), *folder.glob("*.eval")])
    if len(logs) != 1:
        raise WorkbenchError(f"{folder} holds {len(logs)} logs.", "Name one file.")
    return logs[0]


def _read_log(path: Path, model: str | None) -> Log | None:
    if path.suffix == ".eval":
        members = dict(_unzip(decoding.read_bytes(path), path))
        header = members.get("header.json") or members["_journal/start.json"]
        samples = [sample for name, sample in members.items() if name.startswith("samples/")]
        return _inspect(header, sorted(samples, key=lambda each: (each["epoch"], str(each["id"]).zfill(12))))
    if not re.search(r"\.jsonl?(\.gz)?$", path.name):
        return None
    documents = tables.json_documents(decoding.read_text(path), path)
    first = next(documents, (0, None))[1]
    if not isinstance(first, dict):
        return None
    if "eval" in first and "plan" in first:
        return _inspect(first, first.get("samples") or [])
    if "resps" in first and "doc_id" in first:
        return _lm_eval(path, [first, *(row for _, row in documents)])
    if "configs" in first and "results" in first:
        stamp = path.stem.removeprefix("results_")
        samples = sorted(path.parent.glob(f"samples_*_{stamp}.jsonl"))
        rows = [row for each in samples if (log := _read_log(each, model)) for row in log[2]]
        return "lm-eval", first.get("model_name"), rows
    if isinstance(first.get("results"), dict) and "results" in first["results"]:
        return _promptfoo(first["results"]["results"], path, model)
    return _promptfoo([first, *(row for _, row in documents)], path, model) if "gradingResult" in first else None


def _unzip(data: bytes, path: Path) -> Iterator[tuple[str, Any]]:
    """Python's zipfile cannot read Zstandard members before 3.14."""
    import zstandard

    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(member.file_size for member in archive.infolist()) > 4 * decoding.LARGEST_FILE:
        raise decoding.too_large(path)
    for member in archive.infolist():
        if member.compress_type != _ZSTANDARD:
            yield member.filename, json.loads(archive.read(member))
            continue
        try:
            start = member.header_offset + 30 + sum(struct.unpack_from("<HH", data, member.header_offset + 26))
            packed = data[start : start + member.compress_size]
            reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
            yield member.filename, json.loads(reader.read(member.file_size))
        except (zstandard.ZstdError, struct.error) as error:
            raise ValueError(str(error)) from None


def _inspect(header: Row, samples: list[Row]) -> Log:
    rows = []
    for sample in samples:
        output = sample.get("output") or {}
        choice = (output.get("choices") or [{}])[0]
        score = next((each.get("value") for each in (sample.get("scores") or {}).values()), None)
        rows.append(
            {
                "prompt": sample["input"],
                "reference": sample.get("target"),
                "options": sample.get("choices"),
                "response": output.get("completion") or content_text(choice.get("message", {}).get("content")),
                "finish_reason": "error" if sample.get("error") else choice.get("stop_reason"),
                "score": score if score in ("C", "I", "P", "N") else _share(score),
                "metadata": {**(sample.get("metadata") or {}), "id": sample["id"]},
            }
        )
    return "Inspect", header["eval"]["model"], rows


def _share(score: Any) -> float | None:
    return float(score) if isinstance(score, int | float) and 0 <= score <= 1 else None


def _lm_eval(path: Path, samples: list[Row]) -> Log:
    """It logs a row for each document and filter. The best filter's score is kept."""
    rows: dict[Any, Row] = {}
    for sample in samples:
        asked = [each["arg_0"] for each in sample["arguments"].values()]
        row = {"prompt": asked[0][0] if isinstance(asked[0], list) else asked[0], "reference": sample["target"]}
        if isinstance(sample["resps"][0][0], list):
            row |= _likeliest_option(sample)
        else:
            row["response"] = sample["resps"][0][0]
        scores = [_share(sample.get((sample.get("metrics") or [""])[0])), rows.get(sample["doc_id"], {}).get("score")]
        row["score"] = max((score for score in scores if score is not None), default=None)
        doc = {**sample["doc"], **(sample["doc"].get("metadata") or {})}
        row["metadata"] = {
            k: v for k, v in doc.items() if isinstance(v, str | int | float) and not columns.roles_named([k])
        }
        rows[sample["doc_id"]] = row
    results = path.with_name(f"results_{path.stem.rpartition('_')[2]}.json")
    model = json.loads(decoding.read_text(results)).get("model_name") if results.exists() else None
    return "lm-eval", model, list(rows.values())


def _likeliest_option(sample: Row) -> Row:
    """A multiple-choice task scores each continuation and writes no reply."""
    options = [str(each["arg_1"]).strip() for each in sample["arguments"].values()]
    likelihoods = [float(each[0][0]) for each in sample["resps"]]
    target = str(sample["target"]).strip()
    right = options[int(target)] if target.isdigit() and int(target) < len(options) else target
    return {"reference": right, "response": options[likelihoods.index(max(likelihoods))], "check": "exact"}


def _promptfoo(results: list[Row], path: Path, model: str | None) -> Log:
    def provider(result: Row) -> str:
        return str(result["provider"].get("label") or result["provider"]["id"])

    providers = list(dict.fromkeys(map(provider, results)))
    if len(providers) > 1 and model not in providers:
        raise WorkbenchError(
            f"{path} has replies from {', '.join(providers)}.", "Pick one for this session with --name."
        )
    model = model if len(providers) > 1 else next(iter(providers), None)
    rows = []
    for result in sorted(results, key=lambda each: each.get("testIdx", 0)):
        response = result.get("response") or {}
        if provider(result) == model:
            rows.append(
                {
                    "prompt": result["prompt"]["raw"],
                    "reference": _promptfoo_reference(result),
                    "response": response.get("output"),
                    # The row's own `error` is filled for ordinary wrong answers too.
                    "finish_reason": "error" if response.get("error") or not response else response.get("finishReason"),
                    "score": float(bool(result.get("success"))),
                    "metadata": result.get("testCase", {}).get("metadata") or {},
                }
            )
    return "promptfoo", model, rows


def _promptfoo_reference(result: Row) -> Any:
    variables = {columns.canonical(name): value for name, value in (result.get("vars") or {}).items()}
    for name in columns.NAMES["reference"].split():
        if name in variables:
            return variables[name]
    checks = (result.get("gradingResult") or {}).get("componentResults") or []
    if len(checks) == 1 and checks[0].get("assertion", {}).get("type") in ("equals", "contains", "icontains"):
        return checks[0].get("metadata", {}).get("renderedAssertionValue", checks[0]["assertion"].get("value"))
    return None
