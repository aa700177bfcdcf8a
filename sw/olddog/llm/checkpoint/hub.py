"""The one import of Hugging Face's client, which reports to its makers unless it is told not to."""

import os

# The library reads this as it loads.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

from huggingface_hub import hf_hub_download, model_info, scan_cache_dir, try_to_load_from_cache
from huggingface_hub.errors import CacheNotFound
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

__all__ = [
    "CacheNotFound",
    "hf_hub_download",
    "model_info",
    "scan_cache_dir",
    "try_to_load_from_cache",
    "validate_repo_id",
]
