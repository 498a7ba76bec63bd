"""Writes a document as Markdown in which no text can become a tag, a link, a picture or a mention."""

import re
from collections.abc import Iterable

from workbench.core.text import abridged, visible
from workbench.report.blocks import Block, Heading, Items, Paragraph, Plot, Table, Verbatim, Versus

_SPECIAL = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?=[\s\-=]|$)|(?<=^\d)[.)](?=\s)")
_AS_ENTITY = re.compile(r"&(?=[\w#])|<(?![\s=])|^>|@|:(?=//)|(?<=www)\.")
_LONGEST = 4_000


def _text(text: str) -> str:
    line = " ".join(visible(abridged(text, _LONGEST)).split())
    return _AS_ENTITY.sub(lambda match: f"&#{ord(match[0])};", _SPECIAL.sub(r"\\\g<0>", line))


def _fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{visible(text)}\n{fence}"


def _table(table: Table) -> str:
    header, *rows = (f"| {' | '.join(map(_text, row))} |" for row in table.rows)
    return "\n".join([header, "|---" * len(table.rows[0]) + "|", *rows])


def _versus(block: Versus) -> str:
    lines = [f"  {line}" for line in abridged(block.prompt, _LONGEST).split("\n")]
    lines += [f"  reference: {line}" for line in abridged(block.reference, _LONGEST).splitlines()]
    for sign, (label, stretches) in zip("-+", block.sides, strict=True):
        lines += [f"{sign} {line}" for line in f"{label}: {''.join(text for text, _ in stretches)}".split("\n")]
    return _fenced("\n".join(lines), "diff")


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_text(text)}"
        case Paragraph(text, strong):
            return f"**{_text(text)}**" if strong else _text(text)
        case Items(texts):
            return "\n".join(f"- {_text(each)}" for each in texts)
        case Table():
            return _table(block)
        case Verbatim(text, label):
            return f"{_text(label)}\n\n{_fenced(abridged(text, _LONGEST))}".lstrip()
        case Versus():
            return _versus(block)
        case Plot(caption, table=table):
            return f"{_text(caption)}\n\n{_table(table)}" if table else ""


def written(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks))) + "\n"
