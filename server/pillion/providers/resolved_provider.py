"""Resolves a provider's name to its address and API, from the config, the environment and the presets."""

import asyncio
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from pillion.domain.errors import ErrorInfo, PillionError
from pillion.domain.interfaces.models import ProviderInfo
from pillion.domain.settings.models import REGIONAL_PRESETS, Api, ProviderSettings, checked_url
from pillion.domain.settings.root import Settings
from pillion.providers.clouds import addresses
from pillion.providers.network import is_nearby
from pillion.providers.presets import PRESETS, Preset

EMBEDDED = "local"
_PROBE_TIMEOUT = 0.3
Source = Literal["config", "environment", "loopback"]


@dataclass(frozen=True)
class ResolvedProvider:
    """A provider with its preset applied. `base_url` is empty for the embedded one.

    `key_envs` are the preset's key variables. They are left out when the address is not the preset's.
    Only Bedrock and Vertex AI have a `region`.
    """

    name: str
    api: Api
    base_url: str
    settings: ProviderSettings
    source: Source
    preset: Preset | None = None
    key_envs: tuple[str, ...] = ()
    region: str | None = None
    project: str | None = None

    @cached_property
    def origin(self) -> str:
        return origin_of(self.base_url)

    @property
    def official(self) -> bool:
        """Whether this is a hosted service at its own address, where a key is a must."""
        if self.preset is None or self.preset.local:
            return False
        return self.preset.base_url is None or origin_of(self.preset.base_url) == self.origin

    @property
    def self_hosted(self) -> bool:
        if self.api == "ollama":
            return urlsplit(self.base_url).hostname != "ollama.com"
        return self.api == "embedded" or bool(self.preset and self.preset.local)

    @cached_property
    def hosted(self) -> bool:
        """Whether this is a service, which starts answering soon. A user's own server may need minutes to start."""
        configured = self.preset is not None and self.source == "config"
        return not self.self_hosted and (configured or not is_nearby(urlsplit(self.base_url).hostname or ""))

    @property
    def uses_cloud_credentials(self) -> bool:
        """Whether requests are signed by the cloud's SDK. Bedrock and Vertex AI do that only if there is no key."""
        return self.region is not None or self.settings.auth == "entra"

    @cached_property
    def file_name(self) -> str:
        """The name of this provider's files in the cache."""
        return f"{hashlib.sha256(ascii((self.name, self.api, self.base_url)).encode()).hexdigest()[:16]}.json"

    def describe(self, error: ErrorInfo | None = None) -> ProviderInfo:
        label = self.preset.name if self.preset and self.preset.id == self.name else self.name
        return ProviderInfo(
            name=self.name,
            label="On this machine" if self.api == "embedded" else label,
            api=self.api,
            base_url=self.base_url or None,
            source=self.source,
            error=error,
        )


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    host = f"[{parts.hostname}]" if ":" in (parts.hostname or "") else parts.hostname
    port = "" if parts.port in (None, {"http": 80, "https": 443}.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def resolve_provider(
    name: str, settings: ProviderSettings, environ: Mapping[str, str], source: Source = "config"
) -> ResolvedProvider:
    preset = PRESETS.get(settings.preset_for(name) or "")
    if settings.api == "embedded":
        return ResolvedProvider(name, "embedded", "", settings, source)
    if preset is None:
        return ResolvedProvider(name, settings.api or "openai-chat", settings.base_url or "", settings, source)
    if preset.id in REGIONAL_PRESETS:
        region = addresses.region_of(preset.id, settings, environ)
        address = settings.base_url or addresses.base_url(preset.id, region)
        place = (region, addresses.project_of(settings, environ))
        return ResolvedProvider(
            name, preset.api, address.rstrip("/"), settings, source, preset, preset.key_envs, *place
        )
    usual = _usual_url(preset, environ)
    url = settings.base_url or usual
    if url is None:
        raise PillionError("config", f"{preset.name} needs your resource's address; set base_url for {name}.").coded(
            "setup.noAddress", service=preset.name, name=name
        )
    if preset.id == "azure" and urlsplit(url).path.strip("/") in ("", "openai"):
        url = f"{origin_of(url)}/openai/v1"
    api = "anthropic" if re.search(r"/anthropic(/v1)?/?$", urlsplit(url).path) else preset.api
    if preset.id == "openai" and api == preset.api and origin_of(url) != origin_of(preset.base_url or url):
        api = "openai-chat"  # what every stand-in for OpenAI speaks
    if preset.id == "azure" and "/deployments/" in url:
        api = "openai-chat"  # the older API, which has an address for each deployment
    if api == "ollama" and urlsplit(url).path.rstrip("/").endswith("/v1"):
        api = "openai-chat"
    at_home = usual is None or origin_of(usual) == origin_of(url)
    return ResolvedProvider(
        name, settings.api or api, url, settings, source, preset, preset.key_envs if at_home else ()
    )


def find_provider(name: str, settings: Settings, environ: Mapping[str, str]) -> ResolvedProvider:
    """The provider of that name. A preset's name works without any config."""
    spelled = {each.lower(): each for each in settings.providers}
    if (configured := name if name in settings.providers else spelled.get(name.lower())) is not None:
        return resolve_provider(configured, settings.providers[configured], environ)
    if name.lower() == EMBEDDED:
        return resolve_provider(EMBEDDED, ProviderSettings(api="embedded"), environ, "loopback")
    if preset := PRESETS.get(name.lower()):
        return resolve_provider(preset.id, ProviderSettings(), environ, "loopback" if preset.local else "environment")
    known = f" (there is {', '.join(settings.providers)})" if settings.providers else ""
    message = f"There is no provider named {name}{known}; correct the name, or add it with `pillion models add`."
    raise PillionError("noModel", message).coded("provider.unknown", provider=name)


def presets_with_keys(environ: Mapping[str, str]) -> list[Preset]:
    return [each for each in PRESETS.values() if any(environ.get(name, "").strip() for name in each.key_envs)]


async def is_listening(provider: ResolvedProvider) -> bool:
    """Whether the provider's port is open. This is much cheaper than listing models, which imports an HTTP client."""
    address = urlsplit(provider.base_url)
    try:
        connecting = asyncio.open_connection(address.hostname, address.port or address.scheme)
        _, writer = await asyncio.wait_for(connecting, _PROBE_TIMEOUT)
    except OSError:
        return False
    writer.close()
    return True


def _usual_url(preset: Preset, environ: Mapping[str, str]) -> str | None:
    url = environ.get(preset.url_env or "", "").strip()
    if not url:
        return preset.base_url
    if preset.id == "ollama":  # its variable is also where it listens, and may be only a host or a port
        url = re.sub(r"\b0\.0\.0\.0\b", "127.0.0.1", url).replace("[::]", "[::1]")
        if "://" not in url:
            host = f"127.0.0.1{url}" if url.startswith(":") else url
            url = f"http://{host}" if ":" in host.rpartition("]")[2] else f"http://{host}:11434"
    try:
        return checked_url(url)
    except ValueError as error:
        raise PillionError("config", f"The environment variable {preset.url_env} {error}.").coded(
            "setup.badVariable", variable=preset.url_env, detail=error
        ) from None
