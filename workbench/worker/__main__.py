"""A detached worker: `python -m workbench.worker SESSION HANDSHAKE_DESCRIPTOR`."""

import os
import sys
import traceback
from pathlib import Path

from workbench.core.errors import INTERNAL_ERROR, WorkbenchError
from workbench.core.machine import process
from workbench.runs.engine.control import READY
from workbench.worker.main import work


def _shake_hands() -> None:
    with os.fdopen(int(sys.argv[2]), "wb") as handshake:
        handshake.write(READY)


process.tune()
try:
    work(Path(sys.argv[1]), on_ready=_shake_hands)
except WorkbenchError as error:
    print(error, file=sys.stderr)
    sys.exit(error.exit_status)
except Exception:  # noqa: BLE001 - as in the command line
    traceback.print_exc()
    sys.exit(INTERNAL_ERROR)
