"""Put requests to a back end as the recorder does."""

import asyncio

from evenmind.core.models import Model, Request
from evenmind.core.tasks import Task
from evenmind.models import api, direct

KEY = "sk-marker-0123456789"
POST = "marker phrase about a sleepless week"
PROVIDERS = {
    "openai": "openai/gpt-4o-mini",
    "vllm": "hosted_vllm/org/scripted",
    "azure": "azure/gpt-4o",
    "anthropic": "anthropic/claude-haiku-4-5",
    "gemini": "gemini/gemini-2.5-flash",
    "ollama": "ollama_chat/scripted",
}


def model_at(server, provider="openai", **settings):
    """A model of this provider, or with this litellm name, that the server stands in for."""
    name = PROVIDERS.get(provider, provider)
    base = server.root if name.startswith(("azure", "anthropic", "gemini", "ollama")) else server.url
    usual = {"name": "scripted", "model": name, "api_base": base, "api_key_env": "SCRIPTED_KEY"}
    return Model(**usual | settings)


def ask_all(model, requests, backend=api, task=None):
    async def run():
        client = backend.connect(model, task or Task(name="stress"), backend.describe(model))
        try:
            return [reply for (reply,) in await asyncio.gather(*(client.ask([each]) for each in requests))]
        finally:
            await client.close()

    return asyncio.run(run())


def ask(model, backend=api, task=None, **request):
    return ask_all(model, [Request(**{"user": POST, "max_tokens": 16} | request)], backend, task)[0]


def use_acompletion(monkeypatch):
    monkeypatch.setattr(direct, "suits", lambda model, provider: False)
