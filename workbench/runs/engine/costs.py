"""What calls would cost, going by the target's calls so far."""

from workbench.core.settings import ModelSettings
from workbench.models import prices
from workbench.store import settings
from workbench.store.counts import totals
from workbench.store.file import Store

USUAL_TOKENS = 100, 200  # read and written in a call, until the session shows better


def cost_of(store: Store, calls: int, model: ModelSettings | None = None, more: tuple[float, float] = (0, 0)) -> str:
    """A phrase on this many calls to the target, or to another model that reads and writes `more` tokens in each."""
    used = totals.usage(store)["target"]
    read, written = (used.input_tokens / used.calls, used.output_tokens / used.calls) if used.calls else USUAL_TOKENS
    return prices.estimate(model or settings.model(store), calls, read + more[0], written + more[1])
