"""Reads the samples that lm-eval logs."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from workbench.cases import columns, decoding, json_rows
from workbench.cases.log_record import Log, Row, share

_TOOL = "lm-eval"


def from_samples(samples: Iterable[Row], path: Path) -> Log:
    """The model's name is in the results file of the same run."""
    results = next(path.parent.glob(f"results_{_stamp(path)}.json*"), None)
    model = json.loads(decoding.read_text(results)).get("model_name") if results else None
    return Log(_TOOL, model, _rows(samples))


def from_results(results: Row, path: Path) -> Log:
    """The samples of every task in a run."""
    rows = []
    for each in sorted(path.parent.glob(f"samples_*_{_stamp(path)}.jsonl*")):
        rows += _rows(sample for _, sample in json_rows.documents(decoding.read_text(each), each))
    return Log(_TOOL, results.get("model_name"), rows)


def _stamp(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem.rpartition("_")[2]


def _rows(samples: Iterable[Row]) -> list[Row]:
    """A document is logged once for each filter. The best filter's score is kept."""
    by_document = defaultdict(list)
    for sample in samples:
        by_document[sample["doc_id"]].append(sample)
    return [{**_row(each[0]), "score": _best_score(each)} for _, each in sorted(by_document.items())]


def _best_score(samples: list[Row]) -> float | None:
    scores = (share(sample.get(metric)) for sample in samples for metric in (sample.get("metrics") or [])[:1])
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
    """Older versions log lists where newer ones log objects."""
    return [list(each.values()) for each in arguments.values()] if isinstance(arguments, dict) else list(arguments)


def _likeliest_option(sample: Row, requests: list[list[Any]]) -> Row:
    """A multiple-choice task scores each continuation and writes no reply."""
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
