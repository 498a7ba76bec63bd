"""Reads a folder of the user's documents as passages."""

import html
import re
import textwrap
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.logs.decoding import read_text

SUFFIXES = (".txt", ".md", ".rst", ".html", ".htm", ".csv", ".tsv", ".json", ".jsonl")
_PASSAGE = 1_200  # characters


def _passages(text: str) -> list[str]:
    passages = [""]
    for paragraph in re.split(r"\n\s*\n", text):
        for part in textwrap.wrap(paragraph, _PASSAGE):
            if len(passages[-1]) + len(part) > _PASSAGE:
                passages.append("")
            passages[-1] = f"{passages[-1]}\n{part}".strip()
    return [each for each in passages if each]


def _text(path: Path) -> str:
    text = read_text(path)
    return html.unescape(re.sub(r"<[^<>]*>", " ", text)) if path.suffix.lower().startswith(".htm") else text


def read_documents(folder: Path) -> dict[str, list[str]]:
    """The passages of each document, by its path within the folder. Hidden files are left out."""
    paths = [folder] if folder.is_file() else sorted(folder.rglob("*"))
    named = {path.name if path == folder else str(path.relative_to(folder)): path for path in paths}
    documents = {
        name: passages
        for name, path in named.items()
        if path.suffix.lower() in SUFFIXES
        and path.is_file()
        and "/." not in f"/{name}"
        and (passages := _passages(_text(path)))
    }
    if not documents:
        raise WorkbenchError(f"There are no documents in {folder}.", f"Give a folder of {', '.join(SUFFIXES)} files.")
    return documents
