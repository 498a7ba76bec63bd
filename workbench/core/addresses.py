"""A server's address: whether it is on this machine, and which part of it is secret."""

import ipaddress
import os
import re
from functools import lru_cache
from string import Template
from urllib.parse import unquote, urlsplit

from workbench.core.errors import WorkbenchError

SECRET_NAME = re.compile(
    r"auth|token(?!s|iz|_id)|secret|cookie|password|credential|signature|(?<![a-z])(?:(?:api)?key|sig|jwt)(?![a-z])",
    re.IGNORECASE,
)
_SECRET_PARAMETER = re.compile(r"code|sas|pass|pwd|sid|session|.*key", re.IGNORECASE)
_PLAIN_PARAMETER = re.compile(r"(?:api[-_]?)?version|model|deployment|engine|region|location|project", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z]).{16,}|.{32,}")
_VARIABLE = re.compile(r"\$\{?(\w+)")
_ADDRESS = re.compile(r"https?://[^\s'\"]+")


def check(url: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise WorkbenchError("The base URL is not a web address.", "Write it in full, as in http://127.0.0.1:8000/v1.")


@lru_cache(maxsize=64)
def is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url if "//" in url else f"//{url}").hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def origin(url: str) -> tuple[str, str, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)


def variables_in(text: str) -> list[str]:
    """The names of the variables that a header or a query reads from the environment."""
    return _VARIABLE.findall(text.replace("$$", ""))


def _is_secret(parameter: str) -> bool:
    name, _, value = parameter.partition("=")
    if variables_in(parameter) or _PLAIN_PARAMETER.fullmatch(name):
        return False
    is_named = SECRET_NAME.search(name) or _SECRET_PARAMETER.fullmatch(name)
    return bool((is_named and value) or _RANDOM.fullmatch(value or name))


def secrets_in(url: str) -> list[str]:
    parts = urlsplit(url)
    written = [each.partition("=")[2] or each for each in parts.query.split("&") if _is_secret(each)]
    return list(filter(None, (parts.password or parts.username, *written)))


def public(url: str) -> str:
    """The address without its user, its password and its secret parameters."""
    parts = urlsplit(url)
    query = "&".join(each for each in parts.query.split("&") if not _is_secret(each))
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=query).geturl() if secrets_in(url) else url


def made_public(text: str) -> str:
    """The text with every address in it public."""
    return _ADDRESS.sub(lambda found: public(found[0]), text)


def parameters(url: str) -> dict[str, str]:
    """The query, with its variables read. A `+` stays one, as it does in a signature."""
    written = Template(urlsplit(url).query).substitute(os.environ)
    pairs = (each.partition("=") for each in written.split("&") if each)
    return {unquote(name): unquote(value.strip()) for name, _, value in pairs}
