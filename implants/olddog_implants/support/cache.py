"""The user's cache: where an entry lies, and how it is made once however many processes ask."""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from ..errors import OlddogError
from .environment import environment_with
from .files import temporary_folder, write_together

T = TypeVar("T")

ADVICE = "set OLDDOG_CACHE to a folder that you can write"

_log = logging.getLogger("olddog.cache")


def cache_path(kind: str) -> Path:
    """The cache's subfolder for one kind of thing, which may not exist."""
    root = os.environ.get("OLDDOG_CACHE")
    if not root:
        import platformdirs

        root = platformdirs.user_cache_dir("olddog")
    return Path(root).absolute() / kind


def cache_folder(kind: str) -> Path:
    """The same, created if need be."""
    return _created(cache_path(kind))


def _created(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OlddogError(
            f"cannot create the cache folder {folder}: {error.strerror}; {ADVICE}"
        ) from error
    return folder


def cache_entry(kind: str, name: str, key: object, suffix: str = "", *, digits: int = 20) -> Path:
    """`key` holds everything that decides the entry's content, and is told by its `repr`."""
    return cache_path(kind) / f"{name}-{digest(ascii(key).encode())[:digits]}{suffix}"


def cached(entry: Path, read: Callable[[Path], T | None], make: Callable[[], T]) -> T:
    """`read` gives None for an entry that is missing or damaged. Then `make` writes it."""
    if found := read(entry):
        return found
    from filelock import FileLock

    with ExitStack() as stack:
        # Where no lock can be made, nor can the entry, and `make` says so or does without.
        with suppress(OSError):
            entry.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(f"{entry}.lock"))
        return read(entry) or make()


def keep(entries: Mapping[Path, bytes]) -> bool:
    """Whether they could be written. If not, that costs the next run time, and this one nothing."""
    try:
        for entry in entries:
            _created(entry.parent)
        write_together(entries)
    except OlddogError as error:
        advice = "" if ADVICE in str(error) else f"; {ADVICE}"
        _log.warning("warning: %s%s", error, advice)
        return False
    return True


def cached_library(entry: Path, build: Callable[[], bytes], load: Callable[[Path], T]) -> T:
    """With a checksum beside it, since loading a library that was cut short would crash."""
    checksum = entry.with_suffix(".sha256")

    def read(library: Path) -> T | None:
        try:
            is_whole = digest(library.read_bytes()).encode() == checksum.read_bytes()
        except OSError:
            return None
        return load(library) if is_whole else None

    def make() -> T:
        content = build()
        if keep({entry: content, checksum: digest(content).encode()}):
            return load(entry)
        with temporary_folder() as folder:
            (folder / entry.name).write_bytes(content)
            return load(folder / entry.name)

    return cached(entry, read, make)


@contextmanager
def work_folder(entry: Path, files: Mapping[str, bytes]) -> Iterator[Path]:
    """Holds `files`. If it can, it lies beside the entry, and keeps the logs of a failure."""
    with ExitStack() as stack:
        folder = entry.with_suffix("")
        try:
            write_together({_created(folder) / name: content for name, content in files.items()})
        except OlddogError:
            folder = stack.enter_context(temporary_folder())
            write_together({folder / name: content for name, content in files.items()})
        yield folder
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def cache_for_tools() -> Iterator[None]:
    """The WebAssembly tools fail without the user's cache folder, so this may lend them one."""
    import platformdirs

    folder = platformdirs.user_cache_path()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if os.access(folder, os.W_OK):
        yield
        return
    with temporary_folder() as spare, environment_with("XDG_CACHE_HOME", str(spare)):
        yield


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
