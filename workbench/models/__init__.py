"""The models that can be asked, and the one policy for retrying them."""

import os

# PyTorch's threads spin while they wait for each other. Beside any other busy process, its default of long spins makes
# a model several times slower. OpenMP reads this when PyTorch is first imported.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
