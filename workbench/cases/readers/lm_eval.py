"""Reads the samples that lm-eval logs."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from workbench.cases import cells, columns, decoding
from workbench.cases.readers.reader import DataFile, Reader, Row, Table

_SAMPLE_KEYS, _RESULTS_KEYS = {"doc_id", "resps"}, {"configs", "results"}


def _recognises(file: DataFile) -> bool:
    return file.head.keys() >= _SAMPLE_KEYS or file.head.keys() >= _RESULTS_KEYS


def _read(file: DataFile) -> Table:
    """Reads one task's samples, or those of every task beside a results file. Only the results name the model."""
    folder, stamp = file.path.parent, Path(file.path.name.removesuffix(".gz")).stem.rpartition("_")[2]
    if file.head.keys() >= _SAMPLE_KEYS:
        results = next(folder.glob(f"results_{stamp}.json*"), None)
        return Table.of(_rows(file), json.loads(decoding.read_text(results)).get("model_name") if results else None)
    tasks = map(DataFile, sorted(folder.glob(f"samples_*_{stamp}.jsonl*")))
    return Table.of((row for task in tasks for row in _rows(task)), file.head.get("model_name"))


def _rows(samples: DataFile) -> list[Row]:
    """Returns a row for each document. One that is logged once for each filter gets the best filter's score."""
    by_document = defaultdict(list)
    for _, sample in samples.documents():
        by_document[sample["doc_id"]].append(sample)
    return [{**_row(each[0]), "score": _best_score(each)} for _, each in sorted(by_document.items())]


def _best_score(samples: list[Row]) -> float | None:
    scores = (cells.share(sample.get(metric)) for sample in samples for metric in (sample.get("metrics") or [])[:1])
    return max((score for score in scores if score is not None), default=None)


def _row(sample: Row) -> Row:
    requests = _requests(sample["arguments"])
    asked, answered = requests[0][0], sample["resps"][0][0]
    row = {
        "prompt": asked[0] if isinstance(asked, list) else asked,
        "reference": sample["target"],
        "response": answered,
        "metadata": _metadata(sample["doc"]),
    }
    return row | _likeliest_option(sample, requests) if isinstance(answered, list) else row


def _requests(arguments: Any) -> list[list[Any]]:
    """Returns each request's arguments, which older versions log as lists and newer ones as objects."""
    return [list(each.values()) for each in arguments.values()] if isinstance(arguments, dict) else list(arguments)


def _likeliest_option(sample: Row, requests: list[list[Any]]) -> Row:
    """Takes the likeliest continuation as the reply, since a multiple-choice task writes none."""
    options = [str(request[1]).strip() for request in requests]
    likelihoods = [float(each[0][0]) for each in sample["resps"]]
    target = str(sample["target"]).strip()
    right = options[int(target)] if target.isdecimal() and int(target) < len(options) else target
    return {"reference": right, "response": options[likelihoods.index(max(likelihoods))], "check": "exact"}


def _metadata(document: Row) -> Row:
    nested = document.get("metadata")
    fields = document | nested if isinstance(nested, dict) else document
    return {
        name: value
        for name, value in fields.items()
        if isinstance(value, str | int | float) and not columns.roles_named([name])
    }


READER = Reader("lm-eval", _recognises, _read, is_log=True, in_folder="**/samples_*.jsonl")
