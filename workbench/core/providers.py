"""The providers of models behind an API, and the addresses to which each one's key may go."""

import os
import re
from dataclasses import dataclass
from typing import Literal

from workbench.core import addresses


@dataclass(frozen=True)
class Provider:
    sdk: Literal["openai", "anthropic"]
    keys: tuple[str, ...]  # the variables that may hold its key; the first that is set counts
    address_variable: str
    hosts: str  # a pattern for its own servers
    priced_as: str
    usual_address: str | None = None  # with none, its SDK makes one from the region
    has_login: bool = False  # with no key, its SDK looks for the cloud's own credentials

    @property
    def headers_variable(self) -> str:
        """The variable from which its SDK adds headers to every request."""
        return f"{self.sdk.upper()}_CUSTOM_HEADERS"

    @property
    def address_in_environment(self) -> str | None:
        return os.environ.get(self.address_variable, "").strip() or None

    def is_usual(self, url: str | None) -> bool:
        """Whether it is the very address that would be used if none were given."""
        return not url or url in (self.usual_address, addresses.public(self.address_in_environment or ""))

    def owns(self, url: str | None) -> bool:
        """Whether the address is the provider's, or the one in its own variable."""
        if not url:
            return True
        scheme, host, _ = place = addresses.origin(url)
        is_in_variable = (named := self.address_in_environment) and place == addresses.origin(named)
        return bool(is_in_variable or (scheme == "https" and re.fullmatch(self.hosts, host)))


SERVED = {
    "openai": Provider(
        "openai", ("OPENAI_API_KEY",), "OPENAI_BASE_URL", r"(?:\w+\.)?api\.openai\.com", "openai",
        "https://api.openai.com/v1",
    ),
    "anthropic": Provider(
        "anthropic", ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"), "ANTHROPIC_BASE_URL", r"api\.anthropic\.com",
        "anthropic", "https://api.anthropic.com",
    ),
    "azure": Provider(
        "openai", ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"), "AZURE_OPENAI_ENDPOINT",
        r"[\w-]+\.(?:openai|cognitiveservices|services\.ai)\.azure\.com", "azure",
    ),
    "bedrock": Provider(
        "anthropic", ("AWS_BEARER_TOKEN_BEDROCK",), "ANTHROPIC_BEDROCK_BASE_URL",
        r"bedrock-runtime(?:-fips)?\.[a-z]{2}(?:-[a-z]+)+-\d\.amazonaws\.com", "aws", has_login=True,
    ),
    "vertex": Provider(
        "anthropic", (), "ANTHROPIC_VERTEX_BASE_URL", r"(?:[a-z\d-]+-)?aiplatform(?:\.\w+\.rep)?\.googleapis\.com",
        "google", has_login=True,
    ),
}  # fmt: skip
