"""What calls cost. An unknown price is None, never zero."""

from workbench.core.addresses import is_loopback, public
from workbench.core.providers import SERVED
from workbench.core.settings import ModelSettings
from workbench.core.text import counted


def cost(
    settings: ModelSettings, input_tokens: int, output_tokens: int, cached: tuple[int, int] = (0, 0)
) -> float | None:
    if settings.price:
        return (settings.price[0] * input_tokens + settings.price[1] * output_tokens) / 1e6
    if settings.provider == "local":
        return 0.0
    if settings.provider not in SERVED or any(is_loopback(url) for url in settings.addresses if url):
        return None
    from genai_prices import Usage, calc_price

    read, written = cached if sum(cached) <= input_tokens else (0, 0)
    usage = Usage(
        input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=read, cache_write_tokens=written
    )
    try:
        if url := settings.addresses[0]:
            return float(calc_price(usage, settings.name, provider_api_url=public(url)).total_price)
        return float(calc_price(usage, settings.name, provider_id=SERVED[settings.provider].priced_as).total_price)
    except LookupError:
        return None


def estimate(settings: ModelSettings | None, calls: int, input_tokens: float, output_tokens: float) -> str:
    """What this many calls would cost, in words."""
    each = settings and cost(settings, round(input_tokens), round(output_tokens))
    price = "price unknown" if each is None else f"about ${max(0.01, each * calls):,.2f}" if each and calls else "free"
    return f"up to {counted(calls, 'call')}, {price}"
