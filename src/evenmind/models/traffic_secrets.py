"""What identifies an HTTP request, and what may be kept of its response. Credentials are in neither."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl, quote, quote_plus, unquote

from vcr.util import read_body

from evenmind.core.errors import EvenmindError
from evenmind.models.credentials import HIDDEN, is_secret_header

_SECRET_FIELD = re.compile(
    r"(api|access|auth|refresh|bearer|session|security|subscription|secret|private)(key|token)$"
    r"|(secret|password|passwd|authorization|credentials?|clientassertion)$|^(idtoken|xamzsignature)$"
)
# Deeper in a document, these names are more often data than credentials.
_SECRET_AT_TOP = frozenset({"key", "token", "auth", "jwt", "sig", "assertion"})
_SIGN_IN_PATH = re.compile(r"(token|log-?in|sign-?in|auth|authenticate)/?$", re.IGNORECASE)


def identify(request: Any) -> tuple[str, set[str]]:
    """A vcrpy request's digest, and the secrets that it carries."""
    secrets = {unquote(request.parsed_uri.password or "")}
    for name, value in request.headers.items():
        if is_secret_header(_text(name)):
            secrets.update(_header_secrets(_text(name), _text(value)))
    query = _without_secrets(_fields(request.parsed_uri.query), secrets, top=True)
    body = _without_secrets(_body(request), secrets, top=True)
    described = json.dumps([request.method.upper(), request.path, query, body], sort_keys=True, default=str)
    return hashlib.sha256(described.encode()).hexdigest()[:32], secrets


def secrets_in(document: Any, path: str, carried: set[str]) -> tuple[set[str], bool]:
    """The credentials in a JSON response, and whether it is the answer to signing in."""
    found: set[str] = set()
    signing_in = bool(_SIGN_IN_PATH.search(path))
    _without_secrets(document, found, top=signing_in)
    oauth = isinstance(document, dict) and "access_token" in document
    return found, (signing_in or oauth) and bool(found - carried)


def scrub(content: bytes, secrets: Iterable[str]) -> bytes:
    # Replacing a stand-in key such as "none" or "x" would change the answers themselves.
    real = (s for s in secrets if len(s) >= 8 or (len(s) >= 5 and not s.isalpha() and not s.isdigit()))
    for secret in sorted(real, key=len, reverse=True):
        escaped = json.dumps(secret)[1:-1]
        for form in (secret, escaped, escaped.replace("/", r"\/"), quote(secret), quote_plus(secret)):
            content = content.replace(form.encode(), HIDDEN.encode())
    return content


def scrub_text(text: str, secrets: Iterable[str]) -> str:
    return scrub(text.encode(errors="surrogatepass"), secrets).decode(errors="surrogatepass")


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _header_secrets(name: str, value: str) -> list[str]:
    if name.lower() == "cookie":
        return [cookie.partition("=")[2].strip() for cookie in value.split(";")]
    scheme, _, credential = value.strip().rpartition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            user, _, password = base64.b64decode(credential).decode().partition(":")
            return [credential, password or user]
    return [credential]


def _fields(encoded: str) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for name, value in parse_qsl(encoded, keep_blank_values=True, errors="backslashreplace"):
        fields.setdefault(name, []).append(value)
    return fields


def _body(request: Any) -> Any:
    body = read_body(request) or b""
    # aiohttp's json= and data= arrive before they are encoded.
    if isinstance(body, dict | list | tuple):
        return body
    if not isinstance(body, bytes | bytearray | memoryview):
        raise EvenmindError(
            f"A request body of type {type(body).__name__} cannot be recorded. Send bytes, text or a dict."
        )
    body = bytes(body)
    with suppress(ValueError):
        return json.loads(body)
    content_type = _text(request.headers.get("content-type", ""))
    if "x-www-form-urlencoded" in content_type:
        return _fields(body.decode("latin-1"))
    if boundary := re.search(r'boundary="?([^";]+)', content_type):
        body = body.replace(boundary[1].encode(), b"")  # Clients draw it at random.
    return body.decode("latin-1")


@lru_cache(maxsize=1024)
def _is_secret_field(name: str, top: bool) -> bool:
    plain = re.sub(r"[-_]", "", name.lower())
    return bool(_SECRET_FIELD.search(plain)) or (top and plain in _SECRET_AT_TOP)


def _without_secrets(value: Any, secrets: set[str], *, top: bool = False) -> Any:
    if isinstance(value, list | tuple):
        return [_without_secrets(entry, secrets) for entry in value]
    if not isinstance(value, dict):
        return value
    kept = {}
    for name, entry in value.items():
        single = entry[0] if isinstance(entry, list) and len(entry) == 1 else entry
        if _is_secret_field(str(name), top) and isinstance(single, str | None):
            secrets.add((single or "").removeprefix("Bearer "))
        else:
            kept[str(name)] = _without_secrets(entry, secrets)
    return kept
