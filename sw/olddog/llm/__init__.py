"""Language models. Each back end is a `LanguageModel`; `open_model` picks one by its name."""

import os
from collections.abc import Mapping
from pathlib import Path

from olddog_implants.errors import OlddogError
from olddog_implants.support.extras import require

from .interface import LanguageModel, Model, ModelProxy

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
DEFAULT_TIMEOUT = 300.0
RESUME_CHOICES = ("auto", "prefill", "turn")

_EXTRA = (
    "huggingface_hub",
    "jinja2",
    "llguidance",
    "ml_dtypes",
    "onnx",
    "onnxruntime",
    "rapidfuzz",
    "safetensors",
    "tokenizers",
)


def open_model(
    llm: str | os.PathLike[str],
    *,
    threads: int | None = None,
    model: str | None = None,
    resume: str = "auto",
    timeout: float = DEFAULT_TIMEOUT,
    extra_body: Mapping[str, object] | None = None,
) -> Model:
    """A server's base URL, or a Hugging Face name or a folder, converted on its first use.

    `threads` is for a local model, and the other options are for a server.
    """
    name = os.fspath(llm)
    if "://" in name:
        require("a server's model", "openai", ("truststore", "urllib3"))
        from .remote.model import RemoteModel
        from .remote.server import Server

        return RemoteModel(Server(name, timeout), model, resume=resume, extra_body=extra_body)
    if model is not None:
        raise OlddogError(f"--model picks among a server's models, but {name} is not a URL")
    folder = converted_model(name)
    from .local.model import LocalModel

    return LocalModel(name, folder, threads)


def as_model(llm: str | os.PathLike[str] | LanguageModel) -> Model:
    """Whatever the public classes take as `llm`."""
    if isinstance(llm, str | os.PathLike):
        return open_model(llm)
    return llm if isinstance(llm, Model) else ModelProxy(llm)


def converted_model(name: str) -> Path:
    """The folder of a local model's ONNX graph."""
    require("a language model", "llm", _EXTRA)
    from .local.convert import converted_folder

    return converted_folder(name)
