"""Training examples from files: the user's pairs, and three public sets under the MIT licence."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from random import Random
from typing import Any

from workbench.boxes.examples import SUBJECT, Examples
from workbench.boxes.reading import sentences
from workbench.core.errors import WorkbenchError
from workbench.core.records import digest
from workbench.logs.formats import read_table

_MATERIAL = 0.2  # the constraints in a sentence that is only to be worked on
_SKILLS = 300


def part_of(instruction: str) -> str:
    """Training reads only `train`. Settings are chosen on `dev`, and figures are reported on `test`."""
    return {0: "dev", 1: "test", 2: "test"}.get(int(digest(instruction), 16) % 8, "train")


def read_pairs(path: Path) -> Examples:
    table = read_table(path)
    if not {"general", "specific"} <= set(table.names):
        raise WorkbenchError(f"{path} has no columns named general and specific.", "Give one pair of prompts a row.")
    for number, row in table.rows:
        if not all(isinstance(row.get(name), str) and sentences(row[name]) for name in ("general", "specific")):
            raise WorkbenchError(f"Row {number} of {path} lacks a prompt.", "Give both a general and a specific one.")
    return Examples(nested=[(row["general"], row["specific"]) for _, row in table.rows])


def infobench(folder: Path, part: str) -> list[dict[str, Any]]:
    return [row for _, row in read_table(folder / "infobench.jsonl").rows if part_of(row["instruction"]) == part]


def cs4(folder: Path, part: str) -> dict[str, list[str]]:
    """Each instruction with its longest list of constraints."""
    rows = [{name.strip(): cell for name, cell in row.items()} for _, row in read_table(folder / "cs4.csv").rows]
    longest = {row["Instruction"]: row["Constraints"] for row in sorted(rows, key=lambda row: len(row["Constraints"]))}
    return {
        instruction: [re.sub(r"^\d+\.\s*", "", line).strip() for line in listed.splitlines() if line.strip()]
        for instruction, listed in longest.items()
        if part_of(instruction) == part
    }


def _skills(node: Mapping[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each skill with the one three levels up, since a parent often says the same as its child."""
    if len(above) >= 3:
        yield above[-3], node["description"]
    below = node.get("subtrees")
    for child in below.values() if isinstance(below, dict) else below if isinstance(below, list) else ():
        yield from _skills(child, (*above, node["description"]))


def read_public(folder: Path, seed: int) -> Examples:
    try:
        return _read_public(folder, Random(seed))
    except (KeyError, ValueError, TypeError) as error:
        raise WorkbenchError(
            f"The files in {folder} are not laid out as expected ({error}).", "docs/boxes.md describes them."
        ) from None


def _read_public(folder: Path, rng: Random) -> Examples:
    made = Examples()
    for row in infobench(folder, "train"):
        instruction, needs = (
            row["instruction"],
            [each.replace("generated ", "") for each in row["decomposed_questions"]],
        )
        made.counted.append((instruction, SUBJECT * len(needs)))
        made.lines += [((each, _MATERIAL),) for each in sentences(row["input"] or "")[:4]]
        made.alike.append((" ".join(needs), instruction))
        if len(said := sentences(instruction)) > 1:
            made.nested.append((" ".join(said[:-1]), instruction))
    for instruction, constraints in cs4(folder, "train").items():
        made.lines += [((each, SUBJECT),) for each in constraints]
        made.nested.append((instruction, f"{instruction}\n{constraints[0]}"))
    skills = list(_skills(json.loads((folder / "evaltree_math.json").read_text("utf-8"))))
    made.alike += rng.sample(skills, min(_SKILLS, len(skills)))
    return made
