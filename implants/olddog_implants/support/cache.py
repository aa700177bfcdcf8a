"""The user's cache: where an entry lies, and how it is made once however many processes ask."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from ..errors import OlddogError
from .files import write_atomically

T = TypeVar("T")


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


def cache_entry(kind: str, name: str, key: object, suffix: str = "", *, digits: int = 20) -> Path:
    """`key` holds everything that decides the entry's content, and is told by its `repr`."""
    return cache_folder(kind) / f"{name}-{digest(ascii(key).encode())[:digits]}{suffix}"


def cached(entry: Path, read: Callable[[Path], T | None], make: Callable[[], T]) -> T:
    """`read` gives None for an entry that is missing or damaged. Then `make` writes it."""
    if found := read(entry):
        return found
    from filelock import FileLock

    with ExitStack() as stack:
        # Where no lock can be made, nor can the entry, and `make` says so or does without.
        with suppress(OSError):
            stack.enter_context(FileLock(f"{entry}.lock"))
        return read(entry) or make()


def cached_library(entry: Path, build: Callable[[], bytes]) -> Path:
    """With a checksum beside it, since loading a library that was cut short would crash."""
    checksum = entry.with_suffix(".sha256")

    def whole(library: Path) -> Path | None:
        with suppress(OSError):
            if digest(library.read_bytes()).encode() == checksum.read_bytes():
                return library
        return None

    def make() -> Path:
        content = build()
        write_atomically(entry, content)
        write_atomically(checksum, digest(content).encode())
        return entry

    return cached(entry, whole, make)


@contextmanager
def work_folder(entry: Path, files: Mapping[str, bytes]) -> Iterator[Path]:
    """Beside the entry, and holding `files`. After a failure it stays, for the tools' logs."""
    folder = entry.with_suffix("")
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        write_atomically(folder / name, content)
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def tree_digest(root: Path) -> str:
    """Of the contents of every file below `root`, so it does not matter where each one lies."""
    digests = []
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        for name in files:
            if not name.startswith("."):  # an editor's or a file manager's
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    digests.append(digest(file.read()))
    return digest("".join(sorted(digests)).encode())
