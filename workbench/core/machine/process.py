"""Settings for the product's own processes. A program that imports the package keeps its own."""

import atexit
import gc
import os
import sys


def tune() -> None:
    """Sets up the garbage collector and the threads of this process for long work."""
    # Modules and a search's records live as long as the process, so walking them is time lost.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
    # While a thread computes, the event loop waits this long for its turn after every read or write.
    sys.setswitchinterval(0.0005)
    # NumPy's matrices are small here, and its spare threads would spin on the cores that serve the model.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def keep_pauses_short() -> None:
    """For the app, where a key must not wait behind one large collection. What is loaded so far is never walked."""
    gc.freeze()
    gc.set_threshold(3_000, 3, 100)
