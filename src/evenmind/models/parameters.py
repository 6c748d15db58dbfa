"""The parameters that go with a call's messages, whichever route sends them."""

from typing import Any

from evenmind.core.models import Model
from evenmind.models.failures import TEMPERATURE_ADVICE
from evenmind.models.offline_litellm import litellm
from evenmind.models.providers import Provider
from evenmind.models.wire import stop

MODEL_SETTINGS = {
    "temperature": "temperature",
    "max_tokens": "max_tokens",
    "max_completion_tokens": "max_tokens",
    "timeout": "timeout",
    "api_base": "api_base",
    "base_url": "api_base",
    "api_version": "api_version",
    "api_key": "api_key_env",
}
ROUTING = (
    "allowed_openai_params",
    "base_model",
    "extra_headers",
    "aws_region_name",
    "vertex_project",
    "vertex_location",
)
"""The parameters that a spec may address to litellm itself. Its others mock, retry, cache or log calls."""
RESERVED = ("model", "messages", "stream", "n", "drop_params", "max_retries", "num_retries")


def check_params(model: Model) -> None:
    for name in model.params:
        if name in MODEL_SETTINGS:
            raise stop(
                model, f"take `{name}` out of `params`, and set `{MODEL_SETTINGS[name]}` on the model."
            )
        for_litellm = name in litellm.types.utils.all_litellm_params or "callback" in name
        if name in RESERVED or (for_litellm and name not in ROUTING):
            raise stop(model, f"take `{name}` out of `params`: it changes how calls are made, not the reply.")


def probability_parameters(provider: Provider) -> dict[str, Any]:
    """What asks for log-probabilities; nothing where the provider has none."""
    supported = litellm.get_supported_openai_params(model=provider.model, custom_llm_provider=provider.name)
    if provider.name == "gemini":
        # litellm maps this parameter for Gemini, but leaves it off the list.
        return {"logprobs": True, "top_logprobs": 20, "allowed_openai_params": ["top_logprobs"]}
    if "top_logprobs" not in (supported or ()):
        return {}
    # OpenAI and vLLM allow 20. Some Azure deployments allow 5.
    return {"logprobs": True, "top_logprobs": 5 if provider.name == "azure" else 20}


def parameters(model: Model, provider: Provider, max_tokens: int | None) -> dict[str, Any]:
    own: dict[str, Any] = {"temperature": model.temperature, "max_tokens": max_tokens}
    if provider.name in ("ollama", "ollama_chat"):
        # By default Ollama has a small window, and cuts a longer prompt without saying so.
        own |= {"num_ctx": model.context, "extra_body": {"truncate": False, "shift": False}}
    return {name: value for name, value in own.items() if value is not None} | model.params


def check_temperature(model: Model, body: bytes) -> None:
    """litellm leaves the temperature out in some cases, and the audit would then differ from its spec."""
    if model.temperature is not None and b'"temperature"' not in body:
        raise stop(model, f"it does not take a temperature with these settings. {TEMPERATURE_ADVICE}")


def unsendable(model: Model, error: Exception) -> Exception:
    """Explain why litellm would not form a request."""
    words = str(error)
    if isinstance(error, litellm.BadRequestError):
        if model.temperature is not None and "temperature" in words:
            return stop(model, f"it does not take this temperature. {TEMPERATURE_ADVICE}")
        if names := [f"`{name}`" for name in model.params if name in words]:
            return stop(model, f"it does not take {', '.join(names)} as given. Change `params`.")
    advice = "Check the model's name, its `params` and the provider's credentials."
    return stop(model, f"litellm could not make the call ({type(error).__name__}). {advice}")
