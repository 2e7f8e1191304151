"""One provider's HTTP connection: its addresses and headers, and which responses are errors."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress
from functools import lru_cache
from typing import Any
from urllib.parse import SplitResult, urlencode, urljoin

import httpx

from pillion import __version__
from pillion.domain.errors import ProviderError
from pillion.domain.record import JsonObject
from pillion.providers.endpoint import Endpoint
from pillion.providers.errors import ErrorFactory
from pillion.providers.network import client_options, split_url
from pillion.providers.wire.body import Body
from pillion.providers.wire.fields import dumps, loads, present, table

SDK_HEADERS = ("authorization", "x-stainless-retry-count", "x-stainless-timeout", "x-stainless-read-timeout")
"""What the SDKs add to each request unless they are told to omit it."""

_MAX_ERROR_BYTES = 2**16
_ERROR_BODY_SECONDS = 5
_MAX_PAGES = 50


def base_url(endpoint: Endpoint) -> SplitResult:
    """The configured address without a trailing slash."""
    url = split_url(endpoint.base_url.strip())
    if url is None:
        advice = "write it as http://host:port/path or https://host/path"
        raise ProviderError("config", f"The base_url of {endpoint.name} is not a URL: {advice}.").coded(
            "provider.badAddress", provider=endpoint.name
        )
    return url._replace(path=url.path.rstrip("/"), fragment="")


def key_headers(endpoint: Endpoint, *names: str) -> dict[str, str]:
    key = (endpoint.key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ProviderError(
            "auth", f"The key of {endpoint.name} holds a character that no key has: enter it again."
        ).coded("key.badCharacter", provider=endpoint.name)
    if endpoint.preset in ("bedrock", "vertex"):
        names = ("authorization",)
    elif endpoint.preset == "azure":
        names = names[:1]  # it would take a second header for an Entra token
    return {name: f"Bearer {key}" if name == "authorization" else key for name in names if key}


class Transport:
    """Sends requests with httpx. A subclass sends through an SDK, whose httpx2 has the same interface."""

    library: Any = httpx

    def __init__(self, endpoint: Endpoint, base: SplitResult, headers: Mapping[str, str]) -> None:
        self.errors = ErrorFactory(endpoint)
        self._base = base
        self._retry = endpoint.retry
        self._signer = endpoint.signer
        self._headers = {
            "accept": "application/json",
            "accept-encoding": "gzip, deflate",  # left to themselves, httpx and httpx2 offer different ones
            "content-type": "application/json",
            "user-agent": f"pillion/{__version__}",
            **headers,
            **_extra_headers(endpoint),
        }
        options = client_options(self.library, base.geturl(), endpoint.network, endpoint.environ)
        self._parsed = lru_cache(4)(self.library.URL)
        self._proxied = options["proxy"] is not None
        self._client = self.library.AsyncClient(
            **options, follow_redirects=True, event_hooks={"response": [self._check_response]}
        )

    def url(self, route: str) -> str:
        path, _, query = route.partition("?")
        query = "&".join(filter(None, [self._base.query, query]))
        return self._base._replace(path=f"{self._base.path}/{path}", query=query).geturl()

    @asynccontextmanager
    async def open(
        self, route: str, content: bytes | None, timeout: float | None, *, skip_sdk: bool = False
    ) -> AsyncIterator[Body]:
        """POSTs `content`, or GETs. `timeout` is the wait for the first byte of the response's body.

        `skip_sdk` is for a request that follows each keystroke, to which an SDK would add a millisecond.
        """
        method, url, headers = "GET" if content is None else "POST", self.url(route), self._headers
        if content is None:
            headers = {name: value for name, value in headers.items() if name != "content-type"}
        if self._signer:
            url, signed = await self._signer.sign(method, url, content)
            headers = headers | signed
        deadline = None if timeout is None else asyncio.get_running_loop().time() + timeout
        try:
            async with asyncio.timeout_at(deadline):
                response = await (self._send_plainly if skip_sdk else self._send)(method, url, content, headers)
        except TimeoutError:
            raise self.errors.silent(timeout, begun=False) from None
        except Exception as error:  # besides their own errors, the libraries let those of ssl and socksio through
            raise self.errors.unreachable(url, error, proxied=self._proxied) from None
        async with aclosing(Body(response, self.errors, deadline, timeout, self._retry.stall_timeout)) as body:
            yield body

    async def fetch(self, route: str, body: JsonObject | None = None) -> Any:
        """Fetches a small JSON document, such as a list of models."""
        content = None if body is None else dumps(body).encode()
        timeout = self._retry.first_response_timeout or self._retry.stall_timeout
        async with self.open(route, content, timeout) as response:
            text = await response.text()
        try:
            document = loads(text)
        except ValueError:
            raise self.errors.wrong_api(self.url(route), text) from None
        if table(document).get("error"):
            raise self.errors.refused(self.url(route), document)
        return document

    async def pages(self, route: str, cursor_name: str, cursor_field: str, **query: object) -> list[Any]:
        """Follows a listing for as long as each page gives a new cursor."""
        pages: list[Any] = []
        cursors = [None]
        while len(pages) < _MAX_PAGES:
            pages.append(await self.fetch(f"{route}?{urlencode(present(**query, **{cursor_name: cursors[-1]}))}"))
            cursor = table(pages[-1]).get(cursor_field)
            if not cursor or cursor in cursors or not pages[-1].get("has_more", cursor_field != "last_id"):
                break
            cursors.append(cursor)
        return pages

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _send(self, method: str, url: str, content: bytes | None, headers: dict[str, str]) -> Any:
        return await self._send_plainly(method, url, content, headers)

    async def _send_plainly(self, method: str, url: str, content: bytes | None, headers: dict[str, str]) -> Any:
        request = self._client.build_request(method, self._parsed(url), content=content, headers=headers)
        return await self._client.send(request, stream=True)

    async def _check_response(self, response: Any) -> None:
        """Raises for an error status, and for a redirect to another server, which would otherwise get the key."""
        if response.has_redirect_location:
            target = urljoin(str(response.url), response.headers["location"])
            here, there = response.url, self.library.URL(target)
            if (here.scheme, here.host, here.port) != (there.scheme, there.host, there.port):
                raise self.errors.redirected(target)
        elif not response.is_success:
            content = b""
            with suppress(TimeoutError, self.library.HTTPError):  # the status says enough
                async with asyncio.timeout(min(_ERROR_BODY_SECONDS, self._retry.stall_timeout)):
                    async for chunk in response.aiter_bytes():
                        if len(content := content + chunk) > _MAX_ERROR_BYTES:
                            break
            body: object = content.decode("utf-8-sig", "replace")
            with suppress(ValueError):
                body = loads(str(body))
            raise self.errors.refused(str(response.url), body, response.status_code, response.headers)


def _extra_headers(endpoint: Endpoint) -> dict[str, str]:
    for name, value in endpoint.headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not re.fullmatch(r"[ -~]*", value.strip()):
            raise ProviderError(
                "config", f"The header {name!r} of {endpoint.name} is not valid: use plain ASCII."
            ).coded("provider.badHeader", provider=endpoint.name, name=name)
    return {name.lower(): value.strip() for name, value in endpoint.headers.items()}
