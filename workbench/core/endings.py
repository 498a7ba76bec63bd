"""Why a reply ended, from any API's name for it."""

import re
from functools import lru_cache

_ENDINGS = {
    "refusal": r"refus|filter|safety|block|prohibit|recitation|guardrail|spii|moderat|sensitive|toxic",
    "length": r"length|max.*(?:token|len)|token.?limit|context|truncat|^incomplete",
    "rejected": r"rejected|error",
    # A server may give the stop text or the token's number in place of a name.
    "stop": r"^(?:\w+\.)?(?:finish_?(?:reason_)?)?(?:stop\w*|end\w*|eos\w*|eot\w*|eog|word|complete\w*|finished|done|"
    r"success|ok|normal|tool_?(?:call|use)\w*|function_?call|none|null|nan|n/a)$|^\d+(?:\.0)?$|^(?![a-z])|:$",
}


@lru_cache(maxsize=64)
def _named(name: str) -> str:
    return next((ours for ours, theirs in _ENDINGS.items() if re.search(theirs, name)), "unfinished")


def ending(written: object) -> str:
    """Returns `stop`, `length`, `refusal`, `rejected`, or `unfinished` for a name not known to mean a whole reply."""
    return _named(str(written.get("type") if isinstance(written, dict) else written)[:200].strip().lower())
