"""The only code on the student's side that uses the network. It goes by the system's proxy and certificates."""

import functools
import ssl
import urllib.request
from urllib.parse import urlsplit

import aiohttp
import truststore

from heedful.errors import SiteError
from heedful.student.ports import Response

MAX_REPLY_BYTES = 64 * 1024
TIMEOUT = aiohttp.ClientTimeout(total=10)


@functools.cache
def _system_certificates() -> ssl.SSLContext:
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def proxy_for(url: str) -> str | None:
    """aiohttp's `trust_env` would do this, but would also send the site a password from `.netrc`."""
    parts = urlsplit(url)
    if parts.scheme != "https" or urllib.request.proxy_bypass(parts.netloc):  # plain HTTP stays on this computer
        return None
    proxy = urllib.request.getproxies().get("https")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


class Network:
    def __init__(self) -> None:
        self._session = aiohttp.ClientSession(
            timeout=TIMEOUT, cookie_jar=aiohttp.DummyCookieJar(), headers={"User-Agent": "Heedful"}
        )

    async def aclose(self) -> None:
        await self._session.close()

    async def request(self, url: str, body: bytes | None, headers: dict[str, str]) -> Response:
        site = urlsplit(url).netloc
        content = b""
        try:
            async with self._session.request(
                "POST" if body else "GET",
                url,
                data=body,
                headers=headers,
                allow_redirects=False,  # one could lead off HTTPS, or to a site that the student never agreed to
                proxy=proxy_for(url),
                ssl=_system_certificates() if urlsplit(url).scheme == "https" else True,
            ) as response:
                while len(content) <= MAX_REPLY_BYTES and (chunk := await response.content.readany()):
                    content += chunk
        except aiohttp.ClientConnectorCertificateError as error:
            message = f"This computer does not trust the certificate of {site}: {error.certificate_error}"
            raise SiteError(message, "certificate") from error
        except (aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError) as error:
            # The error's own words could hold the proxy's password.
            raise SiteError(f"This computer's proxy does not let Heedful through to {site}.", "proxy") from error
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise SiteError(f"{site} cannot be reached ({type(error).__name__}).") from error
        return Response(response.status, response.headers, content)
