"""Loads networks and tokenizers onto the best device at hand."""

from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from transformers.activations import NewGELUActivation

from evenmind.core.errors import EvenmindError
from evenmind.models.local.sources import Source, explaining_downloads

# Their bars would break ours, and some of their warnings quote the input.
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def device() -> Any:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16() -> bool:
    """Only in hardware: emulated, it is slower than float32."""
    if device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device().type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def inference_dtype() -> Any:
    return torch.bfloat16 if has_bfloat16() else torch.float32


def load_tokenizer(source: Source) -> Any:
    with explaining_downloads(source.location, source.where):
        return transformers.AutoTokenizer.from_pretrained(
            source.location, revision=source.revision, trust_remote_code=False
        )


def load_network(auto_class: Any, source: Source, *, new_head: bool = False, **options: Any) -> Any:
    try:
        with explaining_downloads(source.location, source.where):
            network, loading = auto_class.from_pretrained(
                source.location,
                revision=source.revision,
                trust_remote_code=False,
                output_loading_info=True,
                ignore_mismatched_sizes=new_head,
                **options,
            )
    except SafetensorError:
        raise EvenmindError(
            f"{source.where}: the weights of {source.location} are damaged. Fetch or copy them again."
        ) from None
    missing = loading["missing_keys"]
    if new_head:
        body = f"{network.base_model_prefix}."
        missing = [name for name in missing if name.startswith(body) and ".pooler." not in name]
    if missing:
        raise EvenmindError(
            f"{source.where}: {source.location} lacks weights such as {min(missing)}, "
            "so its answers would be random. Name a complete model."
        )
    for module in list(network.modules()):
        for name, child in module.named_children():
            if isinstance(child, NewGELUActivation):
                # The same function in one pass over memory rather than eight.
                setattr(module, name, torch.nn.GELU(approximate="tanh"))
    return network


def load_language_model(source: Source, **options: Any) -> Any:
    if source.config.get("is_encoder_decoder"):
        return load_network(transformers.AutoModelForSeq2SeqLM, source, **options)
    return load_network(transformers.AutoModelForCausalLM, source, **options)


def batch_tokens() -> int:
    """How many tokens one forward pass may hold. A processor gains nothing beyond its caches."""
    return 4096 if device().type == "cpu" else 8192
