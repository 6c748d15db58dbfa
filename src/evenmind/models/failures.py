"""What a server's failure means: try again, stop, or a filtered text.

A provider's words may echo the key or the post. They are searched here and never repeated, and a machine code
is shown only if it is one that is listed below.
"""

import re
from typing import Any

import msgspec

from evenmind.core.models import Model
from evenmind.models.protocol import TryAgain
from evenmind.models.retries import stated_wait
from evenmind.models.wire import Response, address_setting, stop

FILTER_CODES = ("content_filter", "content_policy_violation", "ResponsibleAIPolicyViolation")
QUOTA_CODES = (
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_hard_limit_reached",
    "enforced_spend_limit_reached",
    "billing_error",
)
KEY_CODES = ("invalid_api_key", "API_KEY_INVALID", "authentication_error", "UNAUTHENTICATED")
MODEL_CODES = ("model_not_found", "DeploymentNotFound", "not_found_error", "NOT_FOUND")
LENGTH_CODES = ("context_length_exceeded", "exceed_context_size_error", "request_too_large")
OTHER_CODES = (
    "unsupported_value",
    "unsupported_parameter",
    "rate_limit_exceeded",
    "rate_limit_error",
    "overloaded_error",
    "permission_error",
    "server_error",
    "invalid_request_error",
    "RESOURCE_EXHAUSTED",
    "PERMISSION_DENIED",
    "INVALID_ARGUMENT",
    "UNAVAILABLE",
)
KNOWN_CODES = FILTER_CODES + QUOTA_CODES + KEY_CODES + MODEL_CODES + LENGTH_CODES + OTHER_CODES

# Anchored, so that a post echoed in some other error cannot pass for a filter's verdict.
FILTER_WORDS = re.compile(
    r"Output blocked by content filtering|Invalid prompt: .{0,40}(flagged|limited access)"
)
QUOTA_WORDS = re.compile(r"credit balance|usage limits|spend limit", re.I)
LENGTH_WORDS = re.compile(
    r"context (length|window|size|limit)|(prompt|input) is too long|input token count|maximum model length",
    re.I,
)
TEMPERATURE_ADVICE = "Set `temperature: null` on the model, to leave it to the provider."
_HALF_CHARACTER = re.compile(rb"\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))", re.IGNORECASE)
"""A token limit can cut an emoji in two. Strict JSON would reject the reply, which was paid for."""


class Filtered(Exception):
    """The provider's content filter rejected the request."""


def decoded(response: Response) -> Any:
    try:
        return msgspec.json.decode(
            _HALF_CHARACTER.sub(lambda found: b"" if found[1] else found[0], response.body)
        )
    except (ValueError, RecursionError):
        return None


def checked(model: Model, response: Response) -> Any:
    """The JSON of a good response."""
    body = decoded(response)
    if not 200 <= response.status < 300:
        raise classify(model, response, body)
    if body is None:
        raise malformed(model, response)
    if isinstance(body, dict) and (body.get("error") or body.get("object") == "error"):
        raise classify(model, response, body)
    return body


def malformed(model: Model, response: Response) -> TryAgain:
    cause = f"{response.host} sent a response that is not the JSON expected; check {address_setting(model)}"
    return TryAgain(cause, maybe_billed=True)


def classify(model: Model, response: Response, body: Any) -> Exception:
    status, fields = response.status, _fields(body)
    codes = {
        value for name in ("code", "type", "status", "reason", "error_code") for value in fields.get(name, ())
    }
    messages = [text for name in ("message", "error", "detail", "param") for text in fields.get(name, ())]
    code = next((f", {known}" for known in KNOWN_CODES if known in codes), "")
    seen = f"(HTTP {status}{code})"
    host, setting = response.host, address_setting(model)
    # A 429 is judged by its codes alone: its words speak of quotas and tokens even when waiting would do.
    words = " ".join(messages) if status in (400, 422) else ""

    if codes.intersection(FILTER_CODES) or any(map(FILTER_WORDS.match, messages)):
        return Filtered()
    daily = any("PerDay" in quota for quota in fields.get("quotaId", ()))
    if status == 402 or daily or codes.intersection(QUOTA_CODES) or QUOTA_WORDS.search(words):
        advice = "Add credit or wait for the quota to reset, then record again; what was recorded is kept."
        return stop(model, f"{host} says that the quota or credit is spent {seen}. {advice}")
    if status in (401, 403) or codes.intersection(KEY_CODES):
        return stop(model, f"{host} refused access {seen}. {_key_advice(model)}")
    if status in (404, 405) or codes.intersection(MODEL_CODES):
        names = setting if model.http else f"`model` and {setting}"
        return stop(model, f"{host} has no such model or path {seen}. Check {names}.")
    if status == 413 or codes.intersection(LENGTH_CODES) or LENGTH_WORDS.search(words):
        advice = "Set `context:` on the model to the number of tokens that it takes, or lower it."
        return stop(model, f"{host} found a text too long {seen}. {advice}")
    wait = stated_wait(response.headers, fields.get("retryDelay", ()))
    if status < 300:
        cause = f"{host} sent an error in place of a reply {seen}"
        return TryAgain(cause, after=wait, maybe_billed=True)
    if status in (408, 409, 425, 429) or status >= 500:
        cause = f"{host} is limiting the rate {seen}" if status == 429 else f"{host} failed {seen}"
        # When a gateway gives up, the model behind it may still finish and charge.
        return TryAgain(cause, after=wait, maybe_billed=status in (502, 504, 524))
    if status < 400:
        return stop(model, f"{host} redirects elsewhere {seen}. Set {setting} to the final address.")
    return stop(model, f"{host} rejected the request {seen}. {_request_advice(model, words)}")


def _key_advice(model: Model) -> str:
    if model.http:
        return "Check `headers` and the variables that they name."
    if model.api_key_env:
        return f"Check the key in {model.api_key_env}, and that it may use this model."
    return "Check the key and that it may use this model, or name the key's variable with `api_key_env`."


def _request_advice(model: Model, words: str) -> str:
    if model.http:
        return "Check `body` and `headers`."
    if model.temperature is not None and "temperature" in words.lower():
        return f"It does not take this temperature. {TEMPERATURE_ADVICE}"
    if "logprobs" in words.lower():
        return "It gives no log-probabilities. Remove `probabilities` and `calibrate` from the model."
    return "Check the model's name, `max_tokens` and `params`."


def _fields(body: Any) -> dict[str, list[str]]:
    """Every string in an error body by its field's name, since each provider nests them in its own way."""
    found: dict[str, list[str]] = {}
    pending = [("", body)]
    while pending:
        name, value = pending.pop()
        if isinstance(value, dict):
            pending.extend(value.items())
        elif isinstance(value, list):
            pending.extend((name, each) for each in value)
        elif isinstance(value, str):
            found.setdefault(name, []).append(value)
    return found
