"""litellm, imported so that it fetches nothing, reads no .env file, and prints and logs nothing."""

import logging
import os

os.environ.update(
    LITELLM_MODE="PRODUCTION",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
)

import litellm

litellm.suppress_debug_info = True
litellm.disable_hf_tokenizer_download = True

# Their records hold prompts, replies and URLs, and pytest copies records into its reports.
for name in ("LiteLLM", "openai", "httpx"):
    logging.getLogger(name).setLevel(logging.CRITICAL + 1)

__all__ = ["litellm"]
