"""What can go wrong with a call over HTTP, sorted by what to do about it."""

import os
import re
from collections.abc import Mapping

from workbench.core.errors import Paused, WorkbenchError
from workbench.core.settings import ModelSettings
from workbench.core.text import one_line

_QUOTA = re.compile(r"insufficient_quota|spend_?limit|credit balance|billing_error", re.IGNORECASE)
_THIS_PROMPT = re.compile(
    r"context.{0,20}(length|window|size)|too (long|large)|content_(filter|policy)|invalid_prompt", re.IGNORECASE
)
# A limit that is too large for the model dooms every prompt, unless the server weighs it against this one.
_EVERY_PROMPT = re.compile(r"max_(completion_)?tokens\W+is too large(?!.*context)", re.IGNORECASE | re.DOTALL)
_KEY_LIKE = re.compile(r"\b(?:sk|hf|key)[-_][\w*-]{8,}")


class Transient(Exception):
    """Asking again may work."""

    def __init__(self, cause: str, *, wait: float | None = None, throttled: bool = False) -> None:
        super().__init__(cause)
        self.wait = wait
        self.throttled = throttled


class Unreachable(Transient):
    pass


class PromptRejected(Exception):
    """The server will never take this prompt, though it takes others."""


class BadRequest(Exception):
    """The server refuses something in the request, perhaps a parameter."""


def without_own_keys(text: str, settings: ModelSettings, shortest: int = 16) -> str:
    """A short key is a stand-in such as `none`, which a reply may hold by chance."""
    names = {settings.api_key_env or "", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"}
    names.update(re.findall(r"\$\{?(\w+)", " ".join(settings.headers.values())))
    for secret in sorted((os.environ.get(name, "").strip() for name in names), key=len, reverse=True):
        if len(secret) >= shortest:
            text = text.replace(secret, "[key]")
    return text


def without_keys(text: str, settings: ModelSettings) -> str:
    """Servers quote keys back in their errors, and errors are stored and shown."""
    return _KEY_LIKE.sub("[key]", without_own_keys(text, settings, shortest=4))


def classify(status: int, headers: Mapping[str, str], body: str, settings: ModelSettings, key_name: str) -> Exception:
    said = one_line(without_keys(body, settings), 300)
    if status == 402 or _QUOTA.search(body):
        return Paused(f"The quota for {settings.model} is used up: {said}", "Raise it, then run `workbench resume`.")
    if status in (401, 403):
        return Paused(
            f"The server for {settings.model} refused the key ({status}): {said}",
            f"Set {key_name} to a valid key, then run `workbench resume`.",
        )
    if status in (404, 405):
        ending = "ends in /v1" if settings.provider == "openai" else "leaves /v1 off"
        return WorkbenchError(
            f"The server does not know the model {settings.name!r}, or this address ({status}): {said}",
            f"Check --model and --base-url. For {settings.provider}/ models the address usually {ending}.",
        )
    if status in (408, 409, 425, 429) or status >= 500:
        cause = "the rate limit was reached" if status == 429 else f"the server answered {status}: {said}"
        return Transient(cause, wait=_retry_after(headers), throttled=status in (429, 529))
    this_prompt = status == 413 or (_THIS_PROMPT.search(body) and not _EVERY_PROMPT.search(body))
    return PromptRejected(said) if this_prompt else BadRequest(said)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    return None
