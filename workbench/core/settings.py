"""What a session remembers about its models and how to run them."""

import ipaddress
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from workbench.core.errors import WorkbenchError
from workbench.core.records import digest

Role = Literal["target", "generator", "judge"]
ROLES: tuple[Role, ...] = ("target", "generator", "judge")
COLUMN_SETTINGS = "group", "use", "ignore"  # the run settings that decide which modes a data set has
AROUND_THE_CALL = "examples", "rewrite", "votes", "calculator", "routes"
PROVIDERS = ("openai", "anthropic", "local", "python")
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LEVEL = 0.05  # for single tests and for false discoveries alike
_SECRET = re.compile(r"auth|(?<![a-z])(?:api)?key(?![a-z])|token(?!s|iz|_id)|secret|cookie|password", re.IGNORECASE)


@dataclass(frozen=True)
class Stored:
    """A record kept as a JSON object."""

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Self:
        known = {each.name for each in fields(cls)}
        return cls(**{k: tuple(v) if isinstance(v, list) else v for k, v in stored.items() if k in known})

    def dump(self) -> dict[str, Any]:
        return asdict(self)

    def updated(self, changes: Mapping[str, Any]) -> Self:
        return replace(self, **changes)


@dataclass(frozen=True)
class ModelSettings(Stored):
    """One model in one role. Only what is set is sent."""

    model: str
    base_urls: tuple[str, ...] = ()
    system: str | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    reasoning_effort: str | None = None
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)  # a `$NAME` in a value is read from the environment
    api_key_env: str | None = None
    price: tuple[float, ...] = ()  # dollars for a million input tokens, and for a million output tokens
    api: str | None = None  # OpenAI's `chat` or `responses`; by default, whichever the model needs
    # The rest are what a remedy can put around the calls.
    examples: tuple[Sequence[str], ...] = ()  # each a question and its answer, shown as earlier turns
    rewrite: str | None = None  # the name of a change to the prompt that keeps its answer
    votes: int | None = None  # the samples whose commonest answer is the reply
    calculator: bool = False
    routes: tuple[Mapping[str, Any], ...] = ()  # each a `change` to these settings, where a `rule` holds in a `source`

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]

    @property
    def name(self) -> str:
        return self.model.partition("/")[2]

    @property
    def behaviour(self) -> dict[str, Any]:
        """The settings that decide what the model says, and so make it one target and not another."""
        names = ("model", "system", "max_tokens", "temperature", "reasoning_effort", "extra_body")
        around = [name for name in AROUND_THE_CALL if getattr(self, name)]
        return {name: getattr(self, name) for name in (*names, *around)}

    @property
    def key(self) -> str:
        return digest(self.behaviour, sorted(self.base_urls))

    def validated(self) -> Self:
        if self.provider not in PROVIDERS or not self.name:
            raise WorkbenchError(
                f"Unknown model {self.model!r}.",
                "Name it as openai/NAME, anthropic/NAME, local/HUB_ID_OR_FOLDER or python/MODULE:FUNCTION.",
            )
        if self.api_key_env and not re.fullmatch(r"(?!hf_|gsk_|sk_)[A-Za-z_]\w*", self.api_key_env):
            raise WorkbenchError(
                "--api-key-env takes the name of a variable, and this looks like a key.",
                "Put the key in a variable, and give its name with no $ in front.",
            )
        for url in self.base_urls:
            _check_url(url)
        secrets = [name for name, value in self.headers.items() if _SECRET.search(name) and "$" not in value]
        secrets += [name for name, value in self.extra_body.items() if _SECRET.search(name) and isinstance(value, str)]
        if secrets:
            raise WorkbenchError(
                f"{secrets[0]} looks like a key, and keys are never stored in a session.",
                "Put it in an environment variable, and use --api-key-env or --header 'Name: $VARIABLE'.",
            )
        return self


@dataclass(frozen=True)
class RunSettings(Stored):
    concurrency: int = 16
    seed: int = 0
    rpm: int | None = None
    tpm: int | None = None
    max_cost: float | None = None
    timeout: float = 300.0  # for one whole call, in seconds
    patience: float = 60.0  # how long a server may fail every call before the run pauses, in seconds
    skip_failing: bool = False
    encoder: str = DEFAULT_ENCODER
    cluster: str | None = None
    checker: str | None = None
    rubric: str | None = None
    pass_score: float = 0.5
    database: str | None = None  # an absolute path
    group: str | None = None  # the column that names each case's group; `none` for no column
    use: tuple[str, ...] = ()  # columns that rules may name, whatever they seem to hold
    ignore: tuple[str, ...] = ()
    features: Mapping[str, str] = field(default_factory=dict)  # the user's own, as expressions by name

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """The settings with the changes made. Features, and columns to use or ignore, add to the earlier ones."""
        use, ignore = (tuple(changes.get(name, ())) for name in ("use", "ignore"))
        if both := set(use) & set(ignore):
            raise WorkbenchError(f"--use and --ignore both name {min(both)}.", "Give it to one of them.")
        use, ignore = (
            tuple(dict.fromkeys([*(each for each in old if each not in other), *new]))
            for old, new, other in ((self.use, use, ignore), (self.ignore, ignore, use))
        )
        features = {name: each for name, each in {**self.features, **changes.get("features", {})}.items() if each}
        return replace(self, **{**changes, "use": use, "ignore": ignore, "features": features})


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise WorkbenchError("The base URL is not a web address.", "Write it in full, as in http://127.0.0.1:8000/v1.")
    if parts.username or parts.password or _SECRET.search(parts.query):
        raise WorkbenchError(
            "The base URL holds a key, and keys are never stored in a session.",
            "Put it in an environment variable, and use --api-key-env or --header 'Name: $VARIABLE'.",
        )


def is_loopback(url: str) -> bool:
    try:
        host = urlsplit(url if "//" in url else f"//{url}").hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
