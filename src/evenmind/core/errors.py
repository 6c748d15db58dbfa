"""The one exception that users see, as a message with no traceback."""

from collections.abc import Iterable


class EvenmindError(Exception):
    """Names the place, the cause and the fix. Never holds a post, a reply or a key."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest right spelling, or else the choices."""
    from difflib import get_close_matches

    known = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(word.casefold(), known, n=1):
        return f"Did you mean '{known[nearest[0]]}'?"
    return f"Choose from: {', '.join(known.values())}." if known else "There are none to choose from."
