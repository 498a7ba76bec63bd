"""What the text in a cell stands for: a list, an object or a score."""

import ast
import contextlib
import json
import math
import re
import warnings
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.text import storable

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_NUMPY_STRINGS = re.compile(rf"\[(?:{_QUOTED})(?:\s+(?:{_QUOTED}))++\]")
_NO_SCORE = ("nan", "n/a", "na", "null", "none", "-")
_SCORES = {
    **dict.fromkeys(("true", "pass", "passed", "yes", "y", "correct", "c"), 1.0),
    **dict.fromkeys(("false", "fail", "failed", "no", "n", "incorrect", "wrong", "i"), 0.0),
    "p": 0.5,  # Inspect's "partial"
}


def tidy(value: Any) -> Any:
    """The value without padding, or None for a blank."""
    if isinstance(value, str):
        return storable(value).replace("\r\n", "\n").strip().rstrip("\0") or None
    return None if isinstance(value, float) and math.isnan(value) else value


def structure(value: Any) -> Any:
    """A list or an object that was written as text, as JSON, Python or NumPy prints it. Anything else is unchanged."""
    if not isinstance(value, str) or value[:1] + value[-1:] not in ("[]", "{}"):
        return value
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(value)
    # NumPy leaves out the commas, and Python would join the strings into one.
    source = f"[{', '.join(re.findall(_QUOTED, value))}]" if _NUMPY_STRINGS.fullmatch(value) else value
    unreadable = (ValueError, SyntaxError, RecursionError, TypeError, MemoryError)
    with contextlib.suppress(*unreadable), warnings.catch_warnings(action="ignore"):
        return json.loads(json.dumps(ast.literal_eval(source)))
    return value


def score(written: Any) -> float | None:
    if written is None or (text := str(written).lower().replace(",", ".")) in _NO_SCORE:
        return None
    if text in _SCORES:
        return _SCORES[text]
    with contextlib.suppress(ValueError):
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        if 0 <= share <= 1:
            return share
    raise WorkbenchError(f"the score {written!r:.60} is not from 0 to 1.", "Rescale it, or give --score-column none.")


def share(written: Any) -> float | None:
    """Returns a logged score if it is a number from 0 to 1. One on any other scale is no verdict."""
    return float(written) if isinstance(written, int | float) and 0 <= written <= 1 else None
