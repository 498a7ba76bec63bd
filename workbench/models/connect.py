"""From settings to a model. Each provider's libraries load on first use."""

from collections.abc import Callable

from workbench.core.settings import ModelSettings, RunSettings
from workbench.models import cluster, served
from workbench.models.client import Backend, Client
from workbench.models.function import FunctionModel, load_function


def ensure_available(settings: ModelSettings, run: RunSettings | None = None) -> None:
    """Fails now for what would fail on the first call: a missing key, function or model. Downloads the weights."""
    if settings.provider == "python":
        load_function(settings.name)
    elif settings.provider == "local" and run and run.cluster:
        cluster.require_dask()
    elif settings.provider == "local":
        from workbench.models.weights import fetch

        fetch(settings.name)
    else:
        served.api_key(settings)
        served.headers(settings)


def connect(
    settings: ModelSettings, run: RunSettings, adjusted: dict[str, str | None], notify: Callable[[str], None]
) -> Client:
    """Returns a client. It adds to `adjusted` each parameter that the server refuses, with its other name or None."""
    backends: list[Backend]
    if settings.provider == "python":
        backends = [FunctionModel(settings)]
    elif settings.provider == "local" and run.cluster:
        from workbench.models.remote import ClusterModel

        backends = [ClusterModel(settings, run.seed, run.cluster)]
    elif settings.provider == "local":
        from workbench.models.local import LocalModel

        backends = [LocalModel(settings, run.seed)]
    elif settings.provider == "anthropic":
        from workbench.models.anthropic import AnthropicModel

        backends = [AnthropicModel(settings, url, adjusted, notify) for url in settings.base_urls or [None]]
    else:
        from workbench.models.openai import OpenAIModel

        backends = [OpenAIModel(settings, url, adjusted, notify) for url in settings.base_urls or [None]]
    return Client(settings, run, backends, notify)
