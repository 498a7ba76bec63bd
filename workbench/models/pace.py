"""How fast calls may go out."""

from __future__ import annotations

import asyncio
import time
from collections import deque

_THROTTLED_SHARE = 0.25  # below this, refusals are taken for noise and not for a limit


class Slots:
    """A limit on calls in flight that halves when the server throttles many, and grows back when it stops."""

    def __init__(self, most: int) -> None:
        self.limit = self._most = most
        self._taken = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._window: list[bool] = []

    async def __aenter__(self) -> None:
        while self._taken >= self.limit:
            self._waiting.append(asyncio.get_running_loop().create_future())
            await self._waiting[-1]
        self._taken += 1

    async def __aexit__(self, *_: object) -> None:
        self._taken -= 1
        free = self.limit - self._taken
        while self._waiting and free > 0:
            if not (waiter := self._waiting.popleft()).done():
                waiter.set_result(None)
                free -= 1

    def observe(self, throttled: bool) -> None:
        self._window.append(throttled)
        if len(self._window) < max(20, self.limit):
            return
        share = sum(self._window) / len(self._window)
        self._window.clear()
        if share > _THROTTLED_SHARE:
            self.limit = max(1, self.limit // 2)
        elif share < _THROTTLED_SHARE / 2:
            self.limit = min(self._most, self.limit + max(1, self.limit // 8))


class Allowance:
    """Spreads an amount a minute evenly over the minute."""

    def __init__(self, per_minute: int | None) -> None:
        self._seconds_each = 60 / per_minute if per_minute else 0.0
        self._free_at = 0.0

    def reserve(self, amount: float) -> float:
        """Books the amount, which may be a negative correction, and gives the seconds to wait before using it."""
        now = time.monotonic()
        start = max(now, self._free_at)
        self._free_at = start + amount * self._seconds_each
        return start - now
