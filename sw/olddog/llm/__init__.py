"""Language models. Each back end is a `LanguageModel`; `open_model` picks one by its name."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from olddog_implants.errors import OlddogError
from olddog_implants.support.extras import require

from .interface import LanguageModel, Model, ModelProxy

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
DEFAULT_TIMEOUT = 300.0
RESUME_CHOICES = ("auto", "prefill", "turn")

_CLIENT = ("truststore", "urllib3")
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
    """A server's base URL, a GGUF file, or a Hugging Face name or a folder, which is converted.

    `threads` is for a model on this machine, `model` for a server, and the others for a server or
    a GGUF file.
    """
    name = os.fspath(llm)
    if "://" in name:
        require("a server's model", "openai", _CLIENT)
        from .remote.model import RemoteModel
        from .remote.server import Server

        return RemoteModel(Server(name, timeout), model, resume=resume, extra_body=extra_body)
    if model is not None:
        raise OlddogError(f"--model picks among a server's models, but {name} is not a URL")
    if _is_gguf(Path(name).expanduser()):
        require("a GGUF file", "openai", _CLIENT)
        from .gguf.model import open_gguf

        return open_gguf(name, threads, timeout, resume, extra_body)
    if extra_body:
        raise OlddogError(f"--extra-body is for a server or a GGUF file, and {name} is neither")
    folder = converted_model(name)
    from .local.model import LocalModel

    return LocalModel(name, folder, threads)


def _is_gguf(path: Path) -> bool:
    """Ollama keeps its files with no suffix."""
    with suppress(OSError, ValueError):
        if path.suffix.lower() == ".gguf":
            return not path.is_dir()
        if path.is_file():
            with path.open("rb") as file:
                return file.read(4) == b"GGUF"
    return False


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
