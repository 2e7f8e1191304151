"""Facts about a model. The config overrides the provider's list, which overrides bundled data and the name."""

import asyncio
import importlib
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from pillion.domain.interfaces.providers import ModelInfo, Prices
from pillion.domain.settings.models import ModelSettings
from pillion.domain.usage import Usage
from pillion.providers.catalogue import bundled_models, capabilities
from pillion.providers.catalogue.bundled_models import BundledModel
from pillion.providers.clouds import addresses
from pillion.providers.resolved_provider import ResolvedProvider

if TYPE_CHECKING:
    from genai_prices import types

# Ollama sets memory aside for the whole window that a request asks for.
_OLLAMA_WINDOW = 32768
_CAPABILITIES = {"kind", "context_window", "vision", "tools", "reasoning", "edit_format", "tool_format"}
_NO_SETTINGS = ModelSettings()


async def load(provider: ResolvedProvider) -> None:
    """Loads what `describe` needs in a thread. Call it first, or that is loaded on the event loop."""
    if not provider.self_hosted and not bundled_models.load.cache_info().currsize:
        await asyncio.to_thread(bundled_models.load)
    if not _has_own_window(provider):
        await load_prices(provider)


async def load_prices(provider: ResolvedProvider) -> None:
    """Likewise for `cost`. This import is slow, so a first request waits for it only to learn the window."""
    if not provider.self_hosted and not _import_prices.cache_info().currsize:
        await asyncio.to_thread(_import_prices)


@cache
def _import_prices() -> None:
    importlib.import_module("genai_prices.data")


def describe(provider: ResolvedProvider, model_id: str, listed: ModelInfo | None) -> ModelInfo:
    guessed = capabilities.from_name(f"{provider.name}/{model_id}")
    facts = listed.model_dump(by_alias=False, exclude_defaults=True, exclude={"ref"}) if listed else {}
    facts |= {"listed_prices": listed.listed_prices} if listed else {}
    facts["context_window"] = _window(provider, guessed, facts.get("context_window"))
    if known := bundled(provider, model_id):
        facts = known.model_dump(by_alias=False, include={"vision", "tools", "reasoning"}, exclude_none=True) | facts
    chosen = settings_of(provider, model_id).model_dump(include=_CAPABILITIES, exclude_none=True)
    # The embedded starter is too small for tools in any form.
    if facts.get("tools") is False and "tools" not in chosen and provider.api != "embedded":
        facts |= {"tools": None, "tool_format": "text"}
    return guessed.model_copy(update=facts | chosen)


def bundled(provider: ResolvedProvider, model_id: str) -> BundledModel | None:
    """The bundled facts about a model at this preset or else, as for a gateway, at its maker."""
    if provider.self_hosted:
        return None
    at_preset = provider.preset and bundled_models.at_preset(provider.preset.id, model_id)
    return at_preset or bundled_models.at_maker(model_id)


def usual_ids(provider: ResolvedProvider) -> list[str]:
    """The models to offer where the provider lists none: a cloud's bundled ones, or the preset's default."""
    preset = provider.preset
    if preset is None or not preset.models:
        return []
    if provider.region:
        ids = bundled_models.current_ids(preset.id)
        ids = [each for each in ids if preset.id != "bedrock" or addresses.is_served_in(provider.region, each)]
        return [each for each in ids if capabilities.is_for_text(ModelInfo(ref=f"{preset.id}/{each}"))]
    named = [family for family in preset.models if not set(family) & set("*?")]
    models = [
        capabilities.from_name(f"{preset.id}/{each}") for each in [*bundled_models.current_ids(preset.id), *named]
    ]
    best = capabilities.best(models, preset.models)
    return [best.id] if best else []


def settings_of(provider: ResolvedProvider, model_id: str) -> ModelSettings:
    return provider.settings.models.get(model_id) or _NO_SETTINGS


def cost(provider: ResolvedProvider, model: ModelInfo, usage: Usage) -> float | None:
    """The cost in US dollars: by the user's own prices, else as reported, else by listed or bundled prices."""
    own = settings_of(provider, model.id)
    if own.input_price is not None and own.output_price is not None:
        if usage.is_empty and (own.input_price or own.output_price):
            return None  # the server sent no counts, which does not make the answer free
        return _at(Prices(input=own.input_price, output=own.output_price, cached=own.cached_price), usage)
    if usage.cost is not None:
        return usage.cost
    if provider.self_hosted:
        return None if capabilities.is_cloud(model) else 0.0
    if usage.is_empty:
        return None
    if model.listed_prices:
        return _at(model.listed_prices, usage)
    if (total := _by_genai_prices(provider, model, usage)) is not None:
        return total
    # A maker's price says little about another vendor's, but it is the best guess for a gateway.
    seller = provider.preset if provider.official else None
    facts = bundled_models.at_preset(seller.id, model.id) if seller else bundled(provider, model.id)
    return _at(facts.prices, usage) if facts and facts.prices else None


def _at(prices: Prices, usage: Usage) -> float:
    cached, written = _cache_use(usage)
    rates = [prices.input if rate is None else rate for rate in (prices.cached, prices.cache_write)]
    read = (usage.input_tokens - cached - written) * prices.input + cached * rates[0] + written * rates[1]
    return (read + usage.output_tokens * prices.output) / 1e6


def _cache_use(usage: Usage) -> tuple[int, int]:
    cached = min(usage.cached_tokens or 0, usage.input_tokens)
    return cached, min(usage.cache_write_tokens or 0, usage.input_tokens - cached)


def _by_genai_prices(provider: ResolvedProvider, model: ModelInfo, usage: Usage) -> float | None:
    """genai-prices is asked first, because it knows the higher prices of long prompts and of peak hours."""
    entry = _entry(provider, model.id)
    if entry is None:
        return None
    import genai_prices

    cached, written = _cache_use(usage)
    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=cached,
        cache_write_tokens=written,
    )
    with suppress(ValueError):
        total = float(entry[1].calc_price(tokens, entry[0]).total_price)
        return total if total or model.id.endswith(":free") else None  # an entry without prices adds up to 0
    return None


def _has_own_window(provider: ResolvedProvider) -> bool:
    return bool(provider.settings.context_window) and not provider.official


def _window(provider: ResolvedProvider, model: ModelInfo, listed: int | None) -> int | None:
    if _has_own_window(provider):
        return provider.settings.context_window
    entry = _entry(provider, model.id)
    facts = bundled(provider, model.id)
    known = (facts and facts.context_window) or (entry[1].context_window if entry else None)
    if known and provider.official:
        return listed or known
    if provider.api == "ollama" and provider.self_hosted and not capabilities.is_cloud(model):
        listed = min(listed or _OLLAMA_WINDOW, _OLLAMA_WINDOW)
    return provider.settings.context_window or listed or known  # elsewhere the name is only a hint


def _entry(provider: ResolvedProvider, model_id: str) -> "tuple[types.Provider, types.ModelInfo] | None":
    """The catalogue's entry for a model, found by the preset, else by the address, else by the model's name."""
    if provider.self_hosted:
        return None
    from genai_prices.data_snapshot import get_snapshot

    snapshot = get_snapshot()
    try:
        if provider.official and provider.preset and provider.preset.catalogue:
            vendor = snapshot.find_provider(None, provider.preset.catalogue, None)
        else:
            vendor = snapshot.find_provider(None, None, provider.base_url)
    except LookupError:
        vendor = None
    with suppress(LookupError):
        if vendor or not provider.official:
            return snapshot.find_provider_model(model_id, vendor, None, None)
    return None
