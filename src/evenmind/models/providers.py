"""Where a model name leads: its provider, address and key, and what litellm's price map knows of it."""

import os
import re
from typing import Any

from msgspec import Struct

from evenmind.core.models import Facts, Model, Price
from evenmind.models.offline_litellm import ignore_warnings, litellm
from evenmind.models.wire import host_of, secret, stop


class Conventions(Struct, frozen=True):
    """A provider's usual address, and the variables that hold another address and the key."""

    base: str = ""
    base_variables: tuple[str, ...] = ()
    key_variables: tuple[str, ...] = ()
    needs_key: bool = True


OLLAMA = Conventions("http://localhost:11434", ("OLLAMA_API_BASE",), ("OLLAMA_API_KEY",), needs_key=False)
CONVENTIONS = {
    "openai": Conventions(
        "https://api.openai.com/v1", ("OPENAI_BASE_URL", "OPENAI_API_BASE"), ("OPENAI_API_KEY",)
    ),
    "azure": Conventions("", ("AZURE_API_BASE",), ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY")),
    "anthropic": Conventions(
        "https://api.anthropic.com", ("ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"), ("ANTHROPIC_API_KEY",)
    ),
    "gemini": Conventions(
        "https://generativelanguage.googleapis.com",
        ("GEMINI_API_BASE",),
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    ),
    "hosted_vllm": Conventions("", ("HOSTED_VLLM_API_BASE",), ("HOSTED_VLLM_API_KEY",), needs_key=False),
    "lm_studio": Conventions("", ("LM_STUDIO_API_BASE",), ("LM_STUDIO_API_KEY",), needs_key=False),
    "llamafile": Conventions(
        "http://127.0.0.1:8080/v1", ("LLAMAFILE_API_BASE",), ("LLAMAFILE_API_KEY",), needs_key=False
    ),
    "ollama": OLLAMA,
    "ollama_chat": OLLAMA,
}
VARIABLE_NAME = re.compile(r"[A-Z_][A-Z0-9_]*|[a-z_]+|\w{1,20}")
BROWSER_LOGINS = ("github_copilot/", "chatgpt/")
NO_KEY = "no-key"
"""Given no key at all, litellm and the SDKs refuse to start, or send whichever one the environment has."""

OPEN_REASONERS = re.compile(
    r"deepseek-r1|deepseek-reasoner|r1-distill|qwq|qwen-?3(?!.*(instruct|coder))|gpt-oss|magistral|smollm3"
    r"|glm-?(4\.[5-9]|5|z1)|minimax-m\d|exaone-deep|openthinker|(?<!non-)(thinking|reasoning)|-think\b",
    re.IGNORECASE,
)


class Provider(Struct, frozen=True, kw_only=True):
    name: str
    model: str
    """The model's name without the provider's prefix."""
    base: str
    """Empty where only litellm can form the address, as for Bedrock's regions."""
    moved: bool
    """The spec or the environment gave the address."""


def provider_of(model: Model) -> Provider:
    ignore_warnings()
    if model.model.startswith(BROWSER_LOGINS):
        raise stop(
            model, "this provider needs a browser login. Use one that takes a key from the environment."
        )
    try:
        bare, name, _, usual = litellm.get_llm_provider(model.model)
    except litellm.BadRequestError:
        advice = f"Start it with one, such as 'openai/{model.model}' for an OpenAI-compatible server."
        raise stop(model, f"litellm knows no provider for '{model.model}'. {advice}") from None
    conventions = CONVENTIONS.get(name, Conventions())
    given = model.api_base.strip() or os.environ.get(_first_set(conventions.base_variables), "")
    base = given or conventions.base or usual or ""
    if not base and name in CONVENTIONS:
        raise stop(
            model, f"set `api_base` to the server's address, or export {conventions.base_variables[0]}."
        )
    if base:
        host_of(model, base)
    return Provider(name=name, model=bare, base=base, moved=bool(given))


def key_of(model: Model, provider: Provider) -> str | None:
    """None leaves it to litellm, for providers with credentials of their own kind."""
    if model.api_key_env:
        # The message for a variable that is not set would print a key pasted here.
        if model.api_key_env not in os.environ and not VARIABLE_NAME.fullmatch(model.api_key_env):
            raise stop(model, "`api_key_env` takes the name of an environment variable, not the key itself.")
        return secret(model, model.api_key_env)
    conventions = CONVENTIONS.get(provider.name)
    if conventions is None:
        missing = litellm.validate_environment(model.model)["missing_keys"]
        keys = [variable for variable in missing if variable.endswith("_API_KEY")]
        if keys:
            return NO_KEY if provider.moved else secret(model, keys[0])
        return litellm.get_llm_provider(model.model)[2] or None
    host = host_of(model, provider.base)
    own_host = provider.name == "azure" or not provider.moved or f".{host}".endswith(".api.openai.com")
    # With `api_base`, openai/ names a protocol. OpenAI's key is no business of another server's.
    if provider.name == "openai" and model.api_base and not own_host:
        return NO_KEY
    if variable := _first_set(conventions.key_variables):
        return secret(model, variable)
    return secret(model, conventions.key_variables[0]) if conventions.needs_key and own_host else NO_KEY


def facts_of(model: Model, provider: Provider) -> Facts:
    # litellm.get_model_info would ask Ollama and Hugging Face, and gives 0 for a price that it lacks.
    name = str(model.params.get("base_model", provider.model)).removeprefix(f"{provider.name}/")
    family = provider.name.removesuffix("_chat")
    rows = (litellm.model_cost.get(key, {}) for key in (f"{family}/{name}", name))
    row: dict[str, Any] = next(
        (row for row in rows if row.get("litellm_provider", "").startswith(family)), {}
    )
    dollars_in, dollars_out = row.get("input_cost_per_token"), row.get("output_cost_per_token")
    price = None
    # The map also has zeros for free tiers and for prices that nobody entered.
    if dollars_in and dollars_out is not None:
        dollars_out = max(dollars_out, row.get("output_cost_per_reasoning_token") or 0)
        price = Price(
            input=round(dollars_in * 1e6, 9),
            output=round(dollars_out * 1e6, 9),
            call=row.get("input_cost_per_request") or 0.0,
        )
    return Facts(
        context=row.get("max_input_tokens"),
        max_output=row.get("max_output_tokens"),
        reasoning=bool(row.get("supports_reasoning") or OPEN_REASONERS.search(name)),
        price=price,
    )


def _first_set(variables: tuple[str, ...]) -> str:
    return next((variable for variable in variables if os.environ.get(variable, "").strip()), "")
