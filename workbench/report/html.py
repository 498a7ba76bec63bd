"""Writes a document as one HTML page that has no script and fetches nothing."""

from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from workbench.core.text import abridged, visible
from workbench.report.blocks import Block

_LONGEST = 6_000


def _shown(value: Any) -> Any:
    return visible(abridged(value, _LONGEST)) if type(value) is str else value


def written(blocks: Iterable[Block]) -> str:
    environment = Environment(
        autoescape=True, finalize=_shown, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(files(__package__).joinpath("page.jinja").read_text(encoding="utf-8"))
    return template.render(blocks=[(type(block).__name__, block) for block in blocks])
