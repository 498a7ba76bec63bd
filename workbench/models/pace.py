"""How fast calls may go out."""

import time

from anyio import CapacityLimiter

_THROTTLED_SHARE = 0.25  # below this, refusals are taken for noise and not for a limit


class Slots:
    """A limit on calls in flight that halves when the server throttles many, and grows back when it stops."""

    def __init__(self, most: int) -> None:
        self.limiter = CapacityLimiter(most)
        self._most = most
        self._window: list[bool] = []

    @property
    def limit(self) -> int:
        return int(self.limiter.total_tokens)

    def observe(self, throttled: bool) -> None:
        self._window.append(throttled)
        if len(self._window) < max(20, self.limit):
            return
        share = sum(self._window) / len(self._window)
        self._window.clear()
        if share > _THROTTLED_SHARE:
            self.limiter.total_tokens = max(1, self.limit // 2)
        elif share < _THROTTLED_SHARE / 2:
            self.limiter.total_tokens = min(self._most, self.limit + max(1, self.limit // 8))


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
