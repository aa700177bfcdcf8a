"""Turns a checkpoint into a folder that onnxruntime can run, once, in the user's cache."""

import logging
import re
import shutil
from pathlib import Path

from olddog_implants.errors import OlddogError
from olddog_implants.support.cache import ADVICE, cache_entry, cached

from ..checkpoint.chat_template import ChatTemplate
from ..checkpoint.files import Checkpoint, open_on_hub
from ..checkpoint.tokenizer import Tokenizer
from .llama_config import read_config

_log = logging.getLogger("olddog.llm")

GRAPH = "model.onnx"

# Raise this when the graph changes, so that older conversions are left alone.
_FORMAT = 1
_KEPT_FILES = (
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
)


def converted_folder(name: str) -> Path:
    """Holds the graph and all else that the model needs, so later uses touch no network."""
    source = Path(name).expanduser()
    if not name or source.is_file():
        raise OlddogError(
            f"{name!r} is not a model: give a Hugging Face name, a folder or a GGUF file"
        )
    try:
        folder = _entry(name, source)
        return cached(folder, _converted, lambda: _convert(name, source, folder))
    except OSError as error:
        raise OlddogError(f"cannot convert {name}: {error}") from error


def _converted(folder: Path) -> Path | None:
    return folder if folder.is_dir() else None


def _entry(name: str, source: Path) -> Path:
    identity: object = name
    if source.is_dir():
        source = source.resolve()
        files = [(path.name, path.stat()) for path in sorted(source.iterdir()) if path.is_file()]
        identity = source.parts, [(file, stat.st_size, stat.st_mtime_ns) for file, stat in files]
    label = re.sub(r"[^A-Za-z0-9.-]", "_", source.name)[:60]
    return cache_entry("models", label, (_FORMAT, identity), digits=16)


def _convert(name: str, source: Path, folder: Path) -> Path:
    from .llama_to_onnx import write_graph
    from .weights import Weights

    checkpoint = Checkpoint(name, source) if source.is_dir() else open_on_hub(name)
    # Whatever can be refused is refused here, before the weights are downloaded.
    config = read_config(checkpoint)
    Tokenizer(checkpoint, config.vocabulary)
    ChatTemplate(checkpoint)
    weights = Weights(checkpoint)

    _log.info("Converting %s to 8 bits, once, into %s", checkpoint.name, folder)
    draft = folder.with_name(f"{folder.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)  # left by a process that was killed
    try:
        draft.mkdir(parents=True)
        write_graph(config, weights, draft / GRAPH)
        for file in _KEPT_FILES:
            if path := checkpoint.find(file):
                shutil.copyfile(path, draft / file)
        return draft.rename(folder)
    except OSError as error:
        raise OlddogError(
            f"cannot convert {name} into {folder.parent}: {error.strerror or error}; {ADVICE}"
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
