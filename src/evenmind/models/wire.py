"""The one way out to a model's server: a pool of connections that makes single attempts."""

import os
from collections.abc import Mapping
from functools import lru_cache
from urllib.request import getproxies, proxy_bypass

import aiohttp
from msgspec import Struct
from yarl import URL

from evenmind.core.errors import EvenmindError
from evenmind.core.models import Model
from evenmind.models.credentials import HIDDEN, is_secret_header
from evenmind.models.protocol import TryAgain

MAX_RESPONSE_MB = 32
SHORTEST_KEY = 12
"""Shorter ones are stand-ins such as "EMPTY", which a reply could hold by chance."""


class Response(Struct, frozen=True, gc=False):
    host: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    def __repr__(self) -> str:
        return f"Response({self.status})"


def stop(model: Model, problem: str) -> EvenmindError:
    place = f"{model.where}: " if model.where else ""
    return EvenmindError(f"{place}model '{model.name or model.model}': {problem}")


def address_setting(model: Model) -> str:
    return "`url`" if model.http else "`api_base`"


def host_of(model: Model, url: str) -> str:
    """The host and any port, without the credentials that the rest of a URL can hold."""
    try:
        parsed = URL(url)
        if parsed.scheme in ("http", "https") and parsed.host_port_subcomponent:
            return parsed.host_port_subcomponent
    except ValueError:
        pass
    raise stop(
        model, f"{address_setting(model)} is not a URL. Write it in full, from http:// or https:// on."
    )


def secret(model: Model, variable: str) -> str:
    """A credential from the environment, fit to go in a header."""
    value = os.environ.get(variable, "").strip()
    if not value:
        raise stop(model, f"the environment variable {variable} is not set. Export the key in it.")
    if not (value.isascii() and value.isprintable()):
        raise stop(model, f"{variable} holds a line break or a character that no key has. Export it again.")
    return value


def _scrubbed(content: bytearray, headers: Mapping[str, str]) -> bytes:
    """A server may echo the key in a reply, and a public task's replies are committed."""
    for name, value in headers.items():
        if is_secret_header(name) and len(credential := value.rpartition(" ")[2]) >= SHORTEST_KEY:
            content = content.replace(credential.encode(), HIDDEN.encode())
    return bytes(content)


class Wire:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._route = lru_cache(maxsize=8)(self._find_route)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=model.concurrency),
            timeout=aiohttp.ClientTimeout(total=model.timeout),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    def _find_route(self, url: str) -> tuple[str, URL, str | None]:
        # aiohttp's trust_env would look the proxy up in a thread on every call, and send ~/.netrc's logins.
        host, parsed, proxies = host_of(self._model, url), URL(url), getproxies()
        proxy = None if proxy_bypass(host) else proxies.get(parsed.scheme, proxies.get("all"))
        return host, parsed, f"http://{proxy}" if proxy and "://" not in proxy else proxy

    async def post(self, url: str, headers: Mapping[str, str], body: bytes) -> Response:
        host, target, proxy = self._route(url)
        try:
            # A redirect would take the text to a host that the plan did not name.
            async with self._session.post(
                target, headers=headers, data=body, proxy=proxy, allow_redirects=False
            ) as response:
                content = bytearray()
                while chunk := await response.content.read(2**16):
                    content += chunk
                    if len(content) > MAX_RESPONSE_MB * 2**20:
                        raise TryAgain(f"{host} sent more than {MAX_RESPONSE_MB} MB", maybe_billed=True)
                return Response(host, response.status, response.headers, _scrubbed(content, headers))
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise self._explain(error, host, proxied=bool(proxy)) from None

    def _explain(self, error: Exception, host: str, *, proxied: bool) -> Exception:
        model, setting = self._model, address_setting(self._model)
        match error:
            case TimeoutError():
                cause = f"{host} did not answer within {model.timeout:g} s (`timeout`)"
                return TryAgain(cause, maybe_billed=True)
            case aiohttp.ClientSSLError():
                advice = f"Check {setting}. For a private certificate authority, set SSL_CERT_FILE."
                return stop(model, f"could not open a verified TLS connection to {host}. {advice}")
            case aiohttp.ClientConnectorError() | aiohttp.ClientHttpProxyError():
                way = " through the environment's proxy" if proxied else ""
                return TryAgain(
                    f"could not connect to {host}{way}; check {setting}, and that the server is up",
                    unreachable=True,
                )
            case ValueError():
                advice = (
                    f"Check {setting}, the headers and the proxy; a URL cannot hold a login beside a key."
                )
                return stop(model, f"no request to {host} could be formed. {advice}")
            case _:
                return TryAgain(
                    f"the connection to {host} broke before the reply was whole", maybe_billed=True
                )

    async def close(self) -> None:
        await self._session.close()
