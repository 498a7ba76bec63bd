"""Finds an answer that a reply gives under a name: a JSON key, a tag or a line's label."""

import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any

from workbench.core.records import as_text

_READ = 20_000  # characters at the end of a reply
_MOST_KEYS = 200
_KEY = re.compile(r"""[{,]\s*["']([^\W\d][\w ]{0,30})["']\s*:""")
_TAG = re.compile(r"</([A-Za-z][\w-]{0,30})>")
_LINE_LABEL = re.compile(r"^[#*_ ]{0,5}([^\W\d][\w ]{0,24}?)[*_]{0,2}:[*_]{0,2} *\S", re.MULTILINE)
_DECODER = json.JSONDecoder(strict=False)


def names_in(text: str) -> set[str]:
    """The names, in lower case, under which the reply gives anything."""
    return {name.lower() for pattern in (_KEY, _TAG, _LINE_LABEL) for name in pattern.findall(text[-_READ:])}


def under(name: str, text: str) -> str | None:
    """The last thing that the reply gives under this name. In JSON, a key outranks those that are nested deeper."""
    text, escaped = text[-_READ:], re.escape(name)
    if keys := list(re.finditer(rf"""[{{,]\s*["']{escaped}["']\s*:\s*""", text, re.IGNORECASE)):
        outermost = min(reversed(keys[-_MOST_KEYS:]), key=lambda key: _depth(text[: key.start() + 1]))
        return _value(text[outermost.end() :])
    if closings := list(re.finditer(f"</{escaped}>", text, re.IGNORECASE)):
        return re.split(f"<{escaped}>", text[: closings[-1].start()], flags=re.IGNORECASE)[-1].strip()
    lines = re.findall(rf"^[#*_ ]{{0,5}}{escaped}[*_]{{0,2}}:[*_]{{0,2}} *(\S.*)", text, re.IGNORECASE | re.MULTILINE)
    return lines[-1].strip() if lines else None


def _depth(opening: str) -> int:
    return opening.count("{") - opening.count("}")


def _value(rest: str) -> str | None:
    """The JSON value that opens the text. Models often leave the quotes inside a string unescaped."""
    with contextlib.suppress(ValueError, RecursionError):
        value, end = _DECODER.raw_decode(rest)
        if rest[end:].lstrip()[:1] in ("", ",", "}"):
            return as_text(value)
    quoted = re.match(r"""(["'])(.*?)\1[ \t]*(?:,\s*["']\w|,?\s*\}|$)""", rest.partition("\n")[0] + "\n", re.MULTILINE)
    return quoted[2] if quoted else rest.partition("\n")[0].rstrip(",} ") or None


def at_path(value: Any, path: str) -> Any:
    """What an object holds at a path with dots, whatever the case of its keys."""
    if isinstance(value, Mapping) and path in value:
        return value[path]
    for key in path.lower().split("."):
        value = {str(k).lower(): v for k, v in value.items()}.get(key) if isinstance(value, Mapping) else None
    return value
