import pytest

from workbench.core.asking import Request
from workbench.core.messages import Message
from workbench.core.settings import ModelSettings, RunSettings
from workbench.models import client
from workbench.models.connect import connect


@pytest.fixture(params=["openai", "anthropic"])
def protocol(request):
    return request.param


@pytest.fixture
def waits(monkeypatch):
    """Each (seconds, reason) that a client would have waited. It does not wait."""
    seen, wait = [], client.Client._wait

    async def record(self, seconds, why):
        if seconds > 0:
            seen.append((seconds, why))
        await wait(self, 0, why)

    monkeypatch.setattr(client.Client, "_wait", record)
    return seen


class Asker:
    def __init__(self, *servers, protocol="openai", run=None, **settings):
        urls = tuple(server.flags(protocol=protocol)[-1] for server in servers)
        self.warnings = []
        model = ModelSettings(**{"model": f"{protocol}/m", "base_urls": urls, **settings})
        self.client = connect(model, RunSettings(**run or {}), {}, self.warnings.append)

    async def __call__(self, prompt="What is 5 - 2?", **more):
        return await self.client.complete(Request((Message("user", prompt),), **more))


@pytest.fixture
async def asker():
    """Connects to servers, and gives a function that asks them a prompt."""
    made = []

    def make(*servers, **settings):
        made.append(Asker(*servers, **settings))
        return made[-1]

    yield make
    for each in made:
        await each.client.close()
