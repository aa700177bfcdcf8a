"""The user's cache folder, and writes that never leave half a file."""

import os
from pathlib import Path

from ..errors import OlddogError


def cache_folder(kind: str) -> Path:
    """The cache's subfolder for one kind of thing, created if need be."""
    root = os.environ.get("OLDDOG_CACHE")
    if not root:
        import platformdirs

        root = platformdirs.user_cache_dir("olddog")
    folder = Path(root).absolute() / kind
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OlddogError(
            f"cannot create the cache folder {folder}: {error.strerror}; "
            "set OLDDOG_CACHE to a folder that you can write"
        ) from error
    return folder


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise OlddogError(f"cannot read {path}: {error.strerror}") from error


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path` with `content`, or leave it as it was."""
    try:
        if path.exists() and not path.is_file():
            # Renaming over a pipe or a device would replace the device itself.
            path.write_bytes(content)
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise OlddogError(f"cannot write {path}: {error.strerror}") from error


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".olddog-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
