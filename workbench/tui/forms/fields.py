"""Fields that several forms share, and how what is typed in them is read."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from workbench.app.handle import OpenSession
from workbench.core.errors import WorkbenchError
from workbench.core.machine import home
from workbench.core.settings import ModelSettings
from workbench.logs.decoding import text_or_file
from workbench.session import config
from workbench.tui.messages import Field

MODELS = "openai/NAME, anthropic/NAME, local/HUB_ID"
OWN_SERVER = "only for a server of your own"


def number(text: str, allowed: Callable[[float], bool], refusal: str) -> float:
    with contextlib.suppress(ValueError):
        if allowed(float(text)):
            return float(text)
    raise WorkbenchError(refusal)


def whole_number(text: str, what: str) -> int:
    digits, refusal = text.replace(",", ""), f"{what} must be a whole number above zero."
    return int(number(digits, lambda value: digits.isdecimal() and 0 < value < 1e9, refusal))


def typed_path(typed: str) -> Path:
    """The path that was typed. Unlike `Path.expanduser`, this takes a half-typed `~na` as it stands."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def new_path(typed: str) -> Path:
    if (path := typed_path(typed)).exists():
        raise WorkbenchError(f"{typed} exists.", "Choose another name.")
    return path


def latest_other(session: OpenSession) -> str:
    """The path of the session that was used last, besides this one."""
    return next((str(each) for each in home.recent() if each != session.path.resolve()), "")


def model_fields(model: ModelSettings | None, *blank: Field) -> list[Field]:
    """The fields for a model's name and its addresses, filled in. `blank` gives them other labels and examples."""
    values = (model.model, " ".join(model.base_urls)) if model else ("", "")
    fields = blank or (Field("Model"), Field("Base URL"))
    return [Field(field.label, value, field.example) for field, value in zip(fields, values, strict=True)]


def model_changes(before: ModelSettings | None, name: str, urls: str, **more: Any) -> dict[str, Any]:
    """The settings that were changed in those fields, and no others: typing an address is agreeing to it."""
    old_name, old_urls = (field.value for field in model_fields(before))
    given: dict[str, Any] = {"model": name} if name != old_name else {}
    given |= {"base_urls": tuple(urls.split())} if urls.split() != old_urls.split() else {}
    return config.with_profile(given | more)


def new_model(name: str, urls: str) -> tuple[ModelSettings, dict[str, Any]]:
    """The model that was typed in blank fields, checked, and the settings that were given."""
    given = model_changes(None, name, urls, model=name)
    return ModelSettings(**given).validated(), given


def complete_path(typed: str) -> str | None:
    """The first path that starts like this. An @ may stand before it."""
    head, _, start = (bare := typed.removeprefix("@")).rpartition("/")
    with contextlib.suppress(OSError, ValueError):
        found = [
            each for each in typed_path(f"{head}/" if "/" in bare else ".").iterdir() if each.name.startswith(start)
        ]
        if found and bare:
            first = min(found)
            return typed + first.name[len(start) :] + ("/" if first.is_dir() else "")
    return None


def path_field(label: str, value: str = "", example: str = "") -> Field:
    return Field(label, value, example, complete_path)


def text_field(label: str, value: str = "", example: str = "text, or @FILE") -> Field:
    """A field for `text_or_file`."""
    return Field(label, value, example, lambda typed: complete_path(typed) if typed.startswith("@") else None)


def request_fields(model: ModelSettings | None) -> list[Field]:
    limit = Field("Token limit", f"{(model and model.max_tokens) or ''}", "blank for the model's own")
    return [text_field("System prompt", (model and model.system) or ""), limit]


def request_changes(before: ModelSettings | None, system: str, limit: str) -> dict[str, Any]:
    """The settings that were changed in those fields."""
    old_system, old_limit = (field.value for field in request_fields(before))
    given: dict[str, Any] = {"system": text_or_file(system) or None} if system.split() != old_system.split() else {}
    return given | ({"max_tokens": whole_number(limit, "The limit") if limit else None} if limit != old_limit else {})
