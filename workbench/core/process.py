"""Settings for the product's own processes. A program that imports the package keeps its own."""

import atexit
import gc
import os


def tune() -> None:
    # The SDKs' modules and a search's records live as long as the process, so walking them is time lost.
    gc.set_threshold(50_000, 20, 100)
    atexit.register(gc.freeze)
    # NumPy's matrices are small here, and its spare threads would spin on the cores that serve the model.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
