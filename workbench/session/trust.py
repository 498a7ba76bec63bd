"""A session may be someone else's. What it names gets a key, or is loaded as code, only once the user has agreed."""

import re
from collections.abc import Iterable

from workbench.checks.custom import CUSTOM
from workbench.core import agreements
from workbench.core.errors import WorkbenchError
from workbench.core.settings import ROLES, ModelSettings, RunSettings, is_loopback
from workbench.store import results, settings
from workbench.store.file import Store


class Untrusted(WorkbenchError):
    def __init__(self, store: Store, demands: list[str]) -> None:
        super().__init__(
            f"This session would {'; and '.join(demands)}. You have not agreed to that on this machine.",
            f"If you trust it, run `workbench trust {store.path}`.",
        )
        self.demands = demands


def of_model(model: ModelSettings) -> list[str]:
    along = (ModelSettings.load({**model.dump(), **route["change"]}) for route in model.routes)
    return list(dict.fromkeys(demand for each in (model, *along) for demand in _of_one(each)))


def _of_one(model: ModelSettings) -> list[str]:
    if model.provider == "python":
        return [f"run the Python code {model.name}"]
    if model.provider == "local":
        return []
    usual = f"{model.provider.upper()}_API_KEY"
    names = sorted({model.api_key_env or usual, *re.findall(r"\$\{?(\w+)", " ".join(model.headers.values()))})
    places = [url for url in model.base_urls if not is_loopback(url)]
    if not model.base_urls and names != [usual]:
        places = [model.provider]
    return [f"send {', '.join(names)} to {place}" for place in places]


def of_checker(checker: str | None) -> list[str]:
    return [f"run the Python code {checker.removeprefix(CUSTOM)}"] if checker and checker.startswith(CUSTOM) else []


def of_database(path: str | None) -> list[str]:
    return [f"run queries on {path}"] if path else []


def of_run(run: RunSettings) -> list[str]:
    return of_checker(run.checker) + of_database(run.database) + agreements.of_cluster(run.cluster)


def of_session(store: Store) -> list[str]:
    models = [*filter(None, (settings.model(store, role) for role in ROLES)), *settings.variants(store).values()]
    demands = [*map(of_model, models), of_run(settings.running(store)), *map(of_checker, results.checkers(store))]
    return list(dict.fromkeys(each for listed in demands for each in listed))


def require(store: Store, demands: Iterable[str]) -> None:
    if unmet := agreements.missing(demands):
        raise Untrusted(store, unmet)
