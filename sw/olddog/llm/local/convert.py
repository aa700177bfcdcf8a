"""Turns a checkpoint into a folder that onnxruntime can run, once, in the user's cache."""

import hashlib
import logging
import re
import shutil
from pathlib import Path

from filelock import FileLock

from olddog_implants.errors import OlddogError
from olddog_implants.support.files import cache_folder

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
        raise OlddogError(f"{name!r} is not a model: give a Hugging Face name or a folder")
    try:
        folder = cache_folder("models") / _cache_key(name, source)
        if not folder.is_dir():
            with FileLock(f"{folder}.lock"):
                if not folder.is_dir():
                    local = source.is_dir()
                    _convert(Checkpoint(name, source) if local else open_on_hub(name), folder)
    except OSError as error:
        raise OlddogError(f"cannot convert {name}: {error}") from error
    return folder


def _cache_key(name: str, source: Path) -> str:
    identity: object = name
    if source.is_dir():
        source = source.resolve()
        files = [(path.name, path.stat()) for path in sorted(source.iterdir()) if path.is_file()]
        identity = source.parts, [(file, stat.st_size, stat.st_mtime_ns) for file, stat in files]
    digest = hashlib.sha256(ascii((_FORMAT, identity)).encode()).hexdigest()
    return f"{re.sub(r'[^A-Za-z0-9.-]', '_', source.name)[:60]}-{digest[:16]}"


def _convert(checkpoint: Checkpoint, folder: Path) -> None:
    from .llama_to_onnx import write_graph
    from .weights import Weights

    # Whatever can be refused is refused here, before the weights are downloaded.
    config = read_config(checkpoint)
    Tokenizer(checkpoint, config.vocabulary)
    ChatTemplate(checkpoint)
    weights = Weights(checkpoint)

    _log.info("Converting %s to 8 bits, once, into %s", checkpoint.name, folder)
    draft = folder.with_name(f"{folder.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)  # left by a process that was killed
    draft.mkdir()
    try:
        write_graph(config, weights, draft / GRAPH)
        for file in _KEPT_FILES:
            if path := checkpoint.find(file):
                shutil.copyfile(path, draft / file)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
