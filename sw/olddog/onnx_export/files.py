"""Reading and writing ONNX files, with their weights left where they are."""

import filecmp
import logging
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

import onnx
from google.protobuf.message import DecodeError, EncodeError

from olddog_implants.errors import OlddogError
from olddog_implants.support.files import read_file, write_atomically

from .graft import all_graphs

_log = logging.getLogger("olddog.graft")

_MOST_BYTES = (1 << 31) - 1


def read_model(path: Path) -> onnx.ModelProto:
    model = onnx.ModelProto()
    try:
        too_big = path.is_file() and path.stat().st_size > _MOST_BYTES
        model.ParseFromString(b"" if too_big else read_file(path))
    except DecodeError:
        model.Clear()
    if not model.graph.node:
        raise OlddogError(f"{path} is not an ONNX model, or it is cut short")
    return model


def weight_files(model: onnx.ModelProto, path: Path) -> dict[str, Path]:
    """The files that the model at this path refers to, by the names that it uses."""
    files = {}
    for tensor in _tensors(model):
        for entry in tensor.external_data:
            if entry.key == "location":
                files[entry.value] = path.parent / entry.value
    for name, file in files.items():
        parts = PurePosixPath(name.replace("\\", "/")).parts
        if "\0" in name or Path(name).anchor or ".." in parts:
            raise OlddogError(f"{path} looks for weights outside its own folder: {name!r}")
        if not file.is_file():
            raise OlddogError(f"{path} needs its weights in {file}, and there is no such file")
    return files


def _tensors(model: onnx.ModelProto) -> Iterator[onnx.TensorProto]:
    for graph in all_graphs(model.graph):
        yield from graph.initializer
        yield from (attribute.t for node in graph.node for attribute in node.attribute)


def write_model(model: onnx.ModelProto, path: Path, beside: Mapping[str, Path]) -> None:
    """Files that must stand `beside` it are copied if they are not there. None is replaced."""
    try:
        content = model.SerializeToString()
    except (EncodeError, ValueError):
        content = b""
    if not 0 < len(content) <= _MOST_BYTES:
        raise OlddogError(f"{path} would be over 2 GB, which is the most that an ONNX file holds")
    try:
        copies = {path.parent / name: source for name, source in beside.items()}
        for copy, source in copies.items():
            if copy.resolve() == path.resolve():
                raise OlddogError(f"{path} holds the model's weights; choose another name")
            if copy.exists() and not filecmp.cmp(source, copy):
                raise OlddogError(f"{copy} is in the way of {source}; choose another folder")
        for copy, source in copies.items():
            if not copy.exists():
                _copy(source, copy)
    except OSError as error:
        raise OlddogError(f"cannot write beside {path}: {error}") from error
    write_atomically(path, content)


def _copy(source: Path, copy: Path) -> None:
    """Not a link, since onnx and onnxruntime refuse linked weights."""
    _log.info("Copying %s to %s", source.name, copy.parent)
    copy.parent.mkdir(parents=True, exist_ok=True)
    draft = copy.with_name(f".{copy.name}.draft")
    try:
        shutil.copy2(source, draft)
        draft.replace(copy)
    finally:
        draft.unlink(missing_ok=True)
