"""Hugging Face's client."""

from typing import Any

_DAY = 86_400


def client() -> Any:
    import huggingface_hub.constants

    # People write a huge timeout to mean none, and over 24 days a slow connection then overflows.
    settings = huggingface_hub.constants
    settings.HF_HUB_ETAG_TIMEOUT = min(settings.HF_HUB_ETAG_TIMEOUT, _DAY)
    return huggingface_hub
