"""Replies that come back together share a commit, and its failure."""

import asyncio

import pytest

from workbench.checks.attempt import AS_USUAL
from workbench.core.errors import Paused
from workbench.core.records import Case, Reply
from workbench.runs.engine.arrivals import UNCHECKED, Arrivals
from workbench.store.cases import results
from workbench.store.file import Store


@pytest.fixture
def store(tmp_path):
    with Store.create(tmp_path / "s.db") as made:
        yield made


def keep(arrivals, store, reference, said):
    case, reply = Case(f"Say {reference}.", reference), Reply(said)

    def write(verdict):
        if not said:
            raise Paused("The disk is full.")
        results.add_reply(store, results.add_case(store, case, "baseline"), reply, verdict, None)

    return arrivals.keep(case, reply, write)


async def test_replies_of_one_turn_are_checked_and_committed_together(store):
    arrivals, statements = Arrivals(store, AS_USUAL), []
    store.connection.set_trace_callback(statements.append)
    given = (1, "1"), (2, "3"), (r"\sqrt{2}", "2")
    right, wrong, slow = await asyncio.gather(*(keep(arrivals, store, *each) for each in given))
    assert (right.verdict, wrong.verdict, slow) == ("pass", "fail", UNCHECKED)
    assert statements.count("COMMIT") == 1 and len(results.every_reply(store)) == 3


async def test_a_failed_commit_is_raised_to_all_that_shared_it(store):
    arrivals = Arrivals(store, AS_USUAL)
    ended = await asyncio.gather(keep(arrivals, store, 1, "1"), keep(arrivals, store, 2, ""), return_exceptions=True)
    assert [type(each) for each in ended] == [Paused, Paused] and not results.has_replies(store)
