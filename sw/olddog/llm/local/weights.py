"""Reads a checkpoint's tensors, one at a time."""

from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 - teaches numpy bfloat16
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from olddog_implants.errors import OlddogError

from ..checkpoint.files import Checkpoint, first_line

_WHOLE = "model.safetensors"
_INDEX = "model.safetensors.index.json"
_TYPES = ("BF16", "F16", "F32")


class Weights:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._name = checkpoint.name
        self._homes: dict[str, Path] = {}
        for path in _shards(checkpoint):
            with self._open(path) as shard:
                self._homes.update(dict.fromkeys(shard.keys(), path))

    def read(self, tensor: str, *shape: int) -> NDArray[Any]:
        if tensor not in self._homes:
            raise OlddogError(f"{self._name}: its weights lack {tensor}")
        with self._open(self._homes[tensor]) as shard:
            header = shard.get_slice(tensor)
            if header.get_dtype() not in _TYPES or tuple(header.get_shape()) != shape:
                raise OlddogError(
                    f"{self._name}: {tensor} is {header.get_dtype()} {header.get_shape()}, but "
                    f"config.json calls for {list(shape)}, in one of {', '.join(_TYPES)}"
                )
            values: NDArray[Any] = shard.get_tensor(tensor)
        return values

    def _open(self, path: Path) -> Any:
        try:
            return safe_open(path, framework="numpy")
        except (SafetensorError, OSError) as error:
            raise OlddogError(f"cannot read {path}: {first_line(error)}") from None


def _shards(checkpoint: Checkpoint) -> list[Path]:
    if checkpoint.find(_WHOLE) or not checkpoint.find(_INDEX):
        return [checkpoint.path(_WHOLE)]
    with checkpoint.reading(_INDEX):
        files = sorted(set(checkpoint.settings(_INDEX)["weight_map"].values()))
        if any(Path(file).name != file for file in files):
            raise ValueError("it names a file in another folder")
    return [checkpoint.path(file) for file in files]
