"""What can go wrong with a call over HTTP, sorted by what to do about it."""

import contextlib
import re
import time
from collections.abc import Mapping
from datetime import timedelta
from email.utils import parsedate_to_datetime

from workbench.core.errors import Paused, WorkbenchError
from workbench.core.settings import ModelSettings
from workbench.core.text import one_line
from workbench.models.providers.keys import without_keys

_LONGEST_WAIT = 600.0  # seconds; a limit that lasts longer is a quota


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# Every provider has its own statuses and words, so a control call settles whose a refusal is. These only tell it
# from a quota, and word the message.
_OF_A_PROMPT = _words(
    r"context.{0,20}(length|window|size)|too (long|large)|token count|flagged|moderat"
    r"|content.{0,12}(filter|polic|manag)|invalid_prompt|safety|guardrail|inappropriate"
)
_OF_A_DAY = _words(r"per[-_ ]?(day|week|month)|daily|weekly|monthly|\b[RT]PD\b|/ ?(day|month)\b")
_OF_A_MINUTE = _words(r"per[-_ ]?(min|sec)|\b[RT]PM\b|/ ?min\b")
_OF_MONEY = _words(
    r"insufficient.{0,12}(quota|balance|funds|credit)|spend(ing)?.?(limit|cap)|credit|billing|balance|budget.{0,20}exceed"
    r"|usage.limit|current quota|arrear|payment"
)
_WAIT = _words(r"(?:again in|retry (?:after|in)|retryDelay\W+|wait|resets? in)\s?((?:[\d.]+ ?[a-z]+ ?){1,3})")
_SECONDS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3_600, "d": 86_400}


class Transient(Exception):
    """Asking again may work."""

    def __init__(self, cause: str, *, wait: float | None = None, throttled: bool = False, status: int = 0) -> None:
        super().__init__(cause)
        self.wait, self.throttled, self.status = wait, throttled, status


class Unreachable(Transient):
    pass


class Refused(Exception):
    """The server will not take this request. It may object to the prompt, to a setting, or to every request."""

    def __init__(self, status: int, said: str, names_prompt: bool = False, quota: Paused | None = None) -> None:
        super().__init__(said)
        self.status, self.names_prompt, self.quota = status, names_prompt, quota


def classify(status: int, headers: Mapping[str, str], body: str, settings: ModelSettings) -> Exception:
    said, wait = one_line(without_keys(body, settings), 400), _wait(headers, body)
    if status >= 500 or status in (408, 409, 425):
        return Transient(f"the server answered {status}: {said}", wait=wait, throttled=status == 529, status=status)
    if status == 413 or (_OF_A_PROMPT.search(body) and (status != 429 or "too large" in body.lower())):
        return Refused(status, said, names_prompt=True)
    is_brief = _OF_A_MINUTE.search(body) or (wait is not None and wait <= _LONGEST_WAIT)
    is_limit = status == 429 or re.search(r"quota|limit", body, re.IGNORECASE)
    lasts = (is_limit and _OF_A_DAY.search(body)) or (status == 429 and (wait or 0) > _LONGEST_WAIT)
    if status == 402 or lasts or (_OF_MONEY.search(body) and not is_brief and status != 401):
        is_dated = not lasts or (wait or 0) > _LONGEST_WAIT  # a daily limit may come with the usual short delay
        resets = (
            f"It resets in about {timedelta(seconds=round(wait))}."
            if is_dated and wait
            else "Wait for it to reset, or raise it."
        )
        quota = Paused(f"The quota for {settings.model} is used up: {said}", f"{resets} Then run `workbench resume`.")
        return quota if status in (402, 429) else Refused(status, said, quota=quota)
    if status == 429 or (is_limit and _OF_A_MINUTE.search(body)):
        return Transient("the rate limit was reached", wait=wait, throttled=True)
    return Refused(status, said)


def for_every_prompt(refused: Refused, settings: ModelSettings, about_the_key: str) -> WorkbenchError:
    """What to tell the user of a refusal that is about neither the prompt nor a setting."""
    status = refused.status
    if status in (404, 405) or 300 <= status < 400:
        ending = "ends in /v1" if settings.provider in ("openai", "vertex") else "leaves /v1 off"
        return WorkbenchError(
            f"The server does not know the model {settings.name!r}, or this address ({status}): {refused}",
            f"Check --model and --base-url. For {settings.provider}/ models the address usually {ending}.",
        )
    if status == 401 or (not refused.names_prompt and (status == 403 or re.search("(?i)api.?key", str(refused)))):
        return Paused(f"The server for {settings.model} refused the key ({status}): {refused}", about_the_key)
    return Paused(
        f"The server for {settings.model} refuses every prompt ({status}): {refused}",
        "Check the account, the model and its system prompt, then run `workbench resume`.",
    )


def _wait(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds until the server will take a call again, if it says."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return min(1e8, float(headers[name]) * unit)
    with contextlib.suppress(ValueError, OverflowError):
        return min(1e8, max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()))
    if moment := re.search(r"(?i)ratelimit-reset\W+(\d{10})(?:\d{3})?\b", f"{dict(headers)} {body}"):
        return max(0.0, int(moment[1]) - time.time())
    parts = (
        re.findall(r"(\d{1,9}(?:\.\d+)?) ?(ms|mil|[smhd])", found[1].lower()) if (found := _WAIT.search(body)) else []
    )
    return min(1e8, sum(float(number) * _SECONDS[unit] for number, unit in parts)) if parts else None
