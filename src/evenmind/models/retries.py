"""How long to wait before asking again, for our own requests and for a `python:` system's."""

import math
import random
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz

FIRST_DELAY = 0.25
LONGEST_DELAY = 30.0
LONGEST_WAIT = 600.0
"""A provider that asks for more has run out of quota, and the run is better resumed later."""


def backoff(attempt: int) -> float:
    return min(LONGEST_DELAY, FIRST_DELAY * 2.0 ** min(attempt, 16)) * random.uniform(0.5, 1)


def stated_wait(headers: Mapping[str, str], in_body: Iterable[str] = ()) -> float | None:
    """The seconds that the server asked us to wait. `headers` must answer to names in lower case."""
    header = headers.get("retry-after", "")
    stated = [(headers.get("retry-after-ms", ""), 1000), (header, 1)]
    stated += [(delay.removesuffix("s"), 1) for delay in in_body]
    for number, per_second in stated:
        with suppress(ValueError):
            if 0 <= float(number) < math.inf:
                return float(number) / per_second
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(header):
            return max(0.0, mktime_tz(date) - time.time())
    return None
