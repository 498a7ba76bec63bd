"""The pace of the garbage collector in the product's own processes."""

import atexit
import gc


def collect_seldom() -> None:
    """The SDKs' modules and a search's records live as long as the process, so walking them is time lost."""
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
