"""Which headers carry a credential."""

import re
from functools import lru_cache

HIDDEN = "REDACTED"

_SECRET_HEADER = re.compile(r"auth|cookie|secret|passw|credential|signature|jwt|(?<!idempotency-)key$|token$")


@lru_cache(maxsize=256)
def is_secret_header(name: str) -> bool:
    return bool(_SECRET_HEADER.search(name.lower()))
