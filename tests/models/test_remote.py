"""Calls to a cluster are gathered into batches. The cluster itself is a stand-in here."""

import asyncio

from workbench.core.asking import Request
from workbench.core.errors import Paused
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings
from workbench.models import dask_pool
from workbench.models.local.remote import ClusterModel


async def test_each_call_gets_its_own_reply_or_the_error_of_its_batch(monkeypatch):
    sizes = []

    def in_batches(address, work, requests, size):
        sizes.append(len(requests))
        if requests[0].repeat == 16:
            raise Paused("The cluster failed.")
        yield [Reply(str(request.repeat)) for request in requests]

    monkeypatch.setattr(dask_pool, "in_batches", in_batches)
    model = ClusterModel(ModelSettings("local/m"), 0, "unused")
    replies = await asyncio.gather(*(model.complete(Request((), repeat=n)) for n in range(35)), return_exceptions=True)
    assert [each.text for each in replies[:16] + replies[32:]] == [str(n) for n in (*range(16), 32, 33, 34)]
    assert all(isinstance(each, Paused) for each in replies[16:32])
    assert (await model.complete(Request((), repeat=99))).text == "99"
    assert sorted(sizes) == [1, 3, 16, 16]
    await model.close()
