"""litellm, imported so that it fetches nothing, reads no .env file, and prints and logs nothing."""

import gc
import logging
import os
import warnings

from evenmind.storage.tables import collector_paused

os.environ.update(
    LITELLM_MODE="PRODUCTION",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
)
# Their records hold prompts, replies and URLs, and pytest copies records into its reports.
logging.getLogger("LiteLLM").disabled = True
logging.getLogger("httpx").setLevel(logging.WARNING)
logging.getLogger("openai").setLevel(logging.WARNING)

with collector_paused():
    import litellm

    # Its half a million objects live as long as the process, yet every full collection would walk them.
    gc.freeze()

litellm.suppress_debug_info = True
litellm.disable_hf_tokenizer_download = True

__all__ = ["ignore_warnings", "litellm"]


def ignore_warnings() -> None:
    """pytest undoes the filters that litellm sets at import. The serializer's warnings quote replies."""
    warnings.filterwarnings("ignore", message=".*`ReadOnly` qualifier|Pydantic serializer warnings")
