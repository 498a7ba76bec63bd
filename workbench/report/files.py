"""Writes a document to a file, in the format that its name asks for."""

from collections.abc import Iterable
from pathlib import Path

from workbench.report.blocks import Block
from workbench.session.sharing import outputs
from workbench.store.file import Store

SUFFIXES = (".html", ".htm", ".md")


def write(blocks: Iterable[Block], path: Path, *stores: Store) -> None:
    from workbench.report import html, markdown

    text = (markdown if outputs.checked(path, SUFFIXES) == ".md" else html).written(blocks)
    with outputs.draft_of(path, *stores) as draft:
        draft.write_text(text, encoding="utf-8")
