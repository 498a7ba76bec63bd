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
_ENUM = re.compile(r"^[A-Z][A-Za-z]+\.(?=[A-Z][A-Za-z]+$)")  # as Python prints `Status.PASSED`
_NO_SCORE = ("", "nan", "n/a", "na", "null", "none", "-", "unverified")
# The words that say by themselves which way is a pass.
_GRADES = {
    **dict.fromkeys(("pass", "passed", "correct", "right", "success", "succeeded", "solved", "✓", "✔", "✅"), True),
    **dict.fromkeys(("fail", "failed", "failure", "incorrect", "wrong", "unsolved", "✗", "✘", "❌"), False),
}
_TRUTHS = {
    **_GRADES,
    **dict.fromkeys(("true", "yes", "y", "c", "1", "1.0", "1,0"), True),
    **dict.fromkeys(("false", "no", "n", "i", "0", "0.0", "0,0"), False),
}
_PARTIAL = "p"  # Inspect's grade for a partly right reply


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


def lone(value: Any) -> Any:
    """The only item of a list, or None for an empty one. Anything else is unchanged."""
    is_lone = isinstance(value, list) and len(value) <= 1 and not any(isinstance(each, dict | list) for each in value)
    return next(iter(value), None) if is_lone else value


def _word(written: Any) -> str:
    text = "" if (value := lone(written)) is None else str(value)[:40].strip()
    return _ENUM.sub("", text).lower().removesuffix(".")


def is_blank_score(written: Any) -> bool:
    return _word(written) in _NO_SCORE


def truth(written: Any) -> bool | None:
    """Whether it says yes or no, in any of the ways in which graders do."""
    word = _word(written)
    return _TRUTHS.get(word, False if word.startswith(("wrong_", "incorrect_")) else None)


def is_a_grade(written: Any) -> bool:
    return _word(written) in _GRADES


def number(written: Any) -> float | None:
    """The number that it is, with a percentage as a share."""
    text = _word(written).replace(",", ".")
    with contextlib.suppress(ValueError):
        value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
        return value if math.isfinite(value) else None
    return None


def score(written: Any) -> float | None:
    """A score on any scale, with yes as 1 and no as 0. None for anything else."""
    if (told := truth(written)) is not None:
        return float(told)
    return 0.5 if _word(written) == _PARTIAL else number(written)


def share(written: Any) -> float | None:
    """A score from 0 to 1, or None for a blank. Anything else is refused."""
    if not is_blank_score(written) and ((value := score(written)) is None or not 0 <= value <= 1):
        raise WorkbenchError(f"the score {written!r:.60} is not from 0 to 1.", "Rescale it.")
    return score(written)


def if_a_share(written: Any) -> float | None:
    """A logged score if it is a number from 0 to 1. One on any other scale is no verdict."""
    return float(written) if isinstance(written, int | float) and 0 <= written <= 1 else None
