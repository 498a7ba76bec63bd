import asyncio

import pytest

from workbench.core.asking import each


async def test_results_keep_their_order():
    async def square(number):
        for _ in range(5 - number):
            await asyncio.sleep(0)
        return number**2

    assert await each(range(5), square, lanes=3) == [0, 1, 4, 9, 16]


async def test_an_error_starts_nothing_new_but_lets_work_in_flight_finish():
    finished = []

    async def work(number):
        await asyncio.sleep(0)
        if number == 0:
            raise KeyError(number)
        finished.append(number)

    with pytest.raises(KeyError):
        await each(range(100), work, lanes=3)
    assert finished == [1, 2]
