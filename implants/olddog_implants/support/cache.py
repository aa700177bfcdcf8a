"""Shared libraries in the user's cache."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from .files import write_atomically


def build_once(library: Path, build: Callable[[], bytes]) -> None:
    """Write what `build` gives, unless the library is already there and whole."""
    if _is_whole(library):
        return
    from filelock import FileLock

    with FileLock(library.with_suffix(".lock")):
        if not _is_whole(library):
            content = build()
            write_atomically(library, content)
            write_atomically(library.with_suffix(".sha256"), digest(content))


def digest(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def tree_digest(root: Path) -> bytes:
    """Of the contents of every file below `root`, so it does not matter where each one lies."""
    digests = []
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        for name in files:
            if not name.startswith("."):  # an editor's or a file manager's
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    digests.append(digest(file.read()))
    return digest(b"".join(sorted(digests)))


def _is_whole(library: Path) -> bool:
    """Loading a library that was cut short would crash the process."""
    try:
        return digest(library.read_bytes()) == library.with_suffix(".sha256").read_bytes()
    except OSError:
        return False
